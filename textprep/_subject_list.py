"""The bundled two-level list of subject names. A top-level subject is called a field."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.preprocessing import normalize

from ._word_lists import DATA_DIRECTORY
from ._word_vectors import embed_terms
from ._words import get_term, split_words

NAME_WEIGHT = 0.6  # relative to the keywords


@dataclass(frozen=True)
class SubjectList:
    """The listed subjects, with L2-normalized vectors."""

    names: list[str]
    fields: np.ndarray  # (n_subjects,): index of each subject's field; a field has its own index
    keywords: list[list[str]]
    centered_vectors: np.ndarray  # (n_subjects, 256): name and keywords combined, minus `mean`
    mean: np.ndarray  # (256,)
    name_vectors: np.ndarray  # (n_subjects, 256)
    keyword_vectors: np.ndarray  # (n_subjects, 256)

    def compute_cosines(self, vectors: np.ndarray) -> np.ndarray:
        """Return the cosines, shape (..., n_subjects), of L2-normalized vectors after subtracting `mean`."""
        centered = vectors - self.mean
        return centered @ self.centered_vectors.T / np.linalg.norm(centered, axis=-1, keepdims=True)


@cache
def load_subject_list() -> SubjectList:
    """Parse and embed data/subjects.txt."""
    text = (DATA_DIRECTORY / "subjects.txt").read_text("utf-8")
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    names, keywords = zip(*(line.strip().split(": ") for line in lines), strict=True)
    fields = np.maximum.accumulate([0 if line.startswith(" ") else index for index, line in enumerate(lines)])
    name_vectors, keyword_vectors = _embed_texts(names), _embed_texts(keywords)
    vectors = normalize(NAME_WEIGHT * name_vectors + keyword_vectors)
    mean = vectors.mean(axis=0)
    terms = [_extract_terms(line) for line in keywords]
    return SubjectList(list(names), fields, terms, normalize(vectors - mean), mean, name_vectors, keyword_vectors)


def get_parent_field(name: str) -> str:
    """Return the name of a listed subject's field, or "" if `name` is not listed."""
    subjects = load_subject_list()
    return subjects.names[subjects.fields[subjects.names.index(name)]] if name in subjects.names else ""


def _extract_terms(text: str) -> list[str]:
    return [term for word in split_words(text) if (term := get_term(word, "english"))]


def _embed_texts(texts: tuple[str, ...]) -> np.ndarray:
    term_lists = [_extract_terms(text) or [text.lower()] for text in texts]
    starts = np.cumsum([0, *map(len, term_lists[:-1])])
    return normalize(np.add.reduceat(embed_terms([term for terms in term_lists for term in terms]), starts))
