"""Formatting and comparison of node names and descriptions."""

import re
from functools import lru_cache
from itertools import product

from ._languages import is_unspaced
from ._phrases import is_field_name
from ._word_lists import load_word_list
from ._word_vectors import is_proper_noun
from ._words import get_term, split_words

STEM_LENGTH = 5


def format_name(phrases: list[str], language: str) -> str:
    """Join phrases into a name, and capitalize its first word unless that has capitals, as "jQuery" does."""
    name = " and ".join(phrases) if language == "english" else _join_phrases(phrases)
    return name[0].upper() + name[1:] if name.split()[0].islower() else name


def format_description(terms: list[str], language: str) -> str:
    """Return a one-line description that lists a subject's top terms."""
    if language != "english" or not terms:
        return _join_phrases(terms)
    return f"Covers {', '.join(terms[:-1])} and {terms[-1]}." if len(terms) > 1 else f"Covers {terms[0]}."


def remove_title_case(text: str) -> str:
    """Convert capitalized English dictionary words to lower case, except proper nouns."""

    def convert_word(match: re.Match[str]) -> str:
        word, lower = match[0], match[0].lower()
        is_known = any(get_term(word, "english") in load_word_list(name) for name in ("noun.lemmas", "not-nouns"))
        is_proper = lower in load_word_list("proper.txt") or (is_proper_noun(word) and not is_field_name(lower))
        return lower if is_known and not is_proper else word

    return re.sub(r"\b[A-Z][a-z]{2,}\b", convert_word, text)


def get_name_terms(name: str, language: str) -> frozenset[str]:
    """Return a key for comparing names that ignores word order and inflection."""
    terms = frozenset(word if word.isdigit() else get_term(word, language) for word in split_words(name))
    return terms - {""} or frozenset([name.lower()])


def has_common_stem(first: str, second: str) -> bool:
    """Return whether two phrases have words with a common prefix, as "chemistry" and "chemical reactions" do."""
    pairs = product(_get_stems(first), _get_stems(second))
    return any(a.startswith(b) or b.startswith(a) for a, b in pairs if min(len(a), len(b)) > 2 or a == b)


@lru_cache(maxsize=1 << 12)
def _get_stems(text: str) -> frozenset[str]:
    return frozenset(word[:STEM_LENGTH] for word in split_words(text.lower()))


def _join_phrases(phrases: list[str]) -> str:
    return ("、" if phrases and is_unspaced(phrases[0]) else ", ").join(phrases)
