from ._cleaning import TEXT_FIELDS, clean_fields, normalize_text
from ._corpus import CleanedTexts, Corpus, build_corpus, clean_texts
from ._counts import Counts, count_terms, lemmatize_words, remove_stop_words, tokenize_fields
from ._embedders import EMBEDDING_COLUMN, Embedder, embed_units, has_multilingual_embeddings
from ._encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, Encoder
from ._language_detection import assign_languages, detect_non_english, estimate_language_shares
from ._languages import UNSPACED_LANGUAGES, get_language_name
from ._names import format_description, format_name, get_name_terms, has_common_stem, remove_title_case
from ._phrases import expand_phrase, is_field_name, is_name_candidate
from ._precomputed import attach_embeddings, read_embeddings
from ._subject_list import SubjectList, get_parent_field, load_subject_list
from ._tfidf import vectorize_units
from ._vectorizer import Documents, Vectorizer

__all__ = [
    "EMBEDDING_COLUMN",
    "ENGLISH_ENCODER",
    "MULTILINGUAL_ENCODER",
    "TEXT_FIELDS",
    "UNSPACED_LANGUAGES",
    "CleanedTexts",
    "Corpus",
    "Counts",
    "Documents",
    "Embedder",
    "Encoder",
    "SubjectList",
    "Vectorizer",
    "assign_languages",
    "attach_embeddings",
    "build_corpus",
    "clean_fields",
    "clean_texts",
    "count_terms",
    "detect_non_english",
    "embed_units",
    "estimate_language_shares",
    "expand_phrase",
    "format_description",
    "format_name",
    "get_language_name",
    "get_name_terms",
    "get_parent_field",
    "has_common_stem",
    "has_multilingual_embeddings",
    "is_field_name",
    "is_name_candidate",
    "lemmatize_words",
    "load_subject_list",
    "normalize_text",
    "read_embeddings",
    "remove_stop_words",
    "remove_title_case",
    "tokenize_fields",
    "vectorize_units",
]
