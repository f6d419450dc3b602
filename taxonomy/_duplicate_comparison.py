"""Deciding whether two units are duplicates, rather than parts of a series."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np
import pandas as pd

from ..corpora import take_rows
from ..textprep import TEXT_FIELDS

MAX_COMPARED_LENGTH = 10_000  # characters
MIN_TRANSCRIPT_LENGTH = 200  # characters; longer transcripts decide by themselves
MIN_OVERLAP_WITH_SAME_TITLE = 0.5  # fractions of shared bigrams
MIN_OVERLAP = 0.8
MIN_TYPO_SIMILARITY = 0.85

COPY_MARKER_PATTERN = (
    r"\b(?:re-?upload(?:ed)?|copy(?: of)?|duplicate|mirror|repost|remastered|hd|4k|\d{3,4}p|v\d|mp4|an?|the)\b"
    r"|[(\[](?:new|old|final|fixed|updated?|revised|official|corrected|(?:19|20)\d\d)[)\]]"
)
QUALIFIER_PATTERN = re.compile(r"[(\[].*?[)\]]|(?:\|| [-–—] ).*")  # where a duplicate's title may have extra words
SERIES_WORD_PATTERN = re.compile(
    r"\d+|[ivx]+|[^\W\d]|one|two|three|four|five|six|seven|eight|nine|ten|first|second|third|part|cont(?:inued|d)?"
    r"|more|advanced|intermediate|beginners?|solutions?|answers|practice|exercises?|examples?|review|proof"
)


def remove_copy_markers(titles: pd.Series) -> pd.Series:
    return titles.str.lower().str.replace(COPY_MARKER_PATTERN, " ", regex=True)


def compare_pairs(texts: pd.DataFrame, pairs: np.ndarray) -> np.ndarray:
    """Return whether each pair of rows, shape (n_pairs, 2), is a duplicate."""
    rows, pair_positions = np.unique(pairs, return_inverse=True)
    units = take_rows(texts[TEXT_FIELDS], rows)
    titles = remove_copy_markers(units["title"]).tolist()
    title_words = list(map(_split_words, titles))
    descriptions, transcripts = (units[field].str[:MAX_COMPARED_LENGTH].tolist() for field in TEXT_FIELDS[1:])

    def is_duplicate(left: int, right: int) -> bool:
        if min(len(transcripts[left]), len(transcripts[right])) > MIN_TRANSCRIPT_LENGTH:
            return _compute_overlap(transcripts[left], transcripts[right]) >= MIN_OVERLAP
        added = _find_added_words(title_words[left], title_words[right])
        if added is None or any(map(SERIES_WORD_PATTERN.fullmatch, added)):
            return False
        if added:
            qualifiers = QUALIFIER_PATTERN.findall(titles[left]) + QUALIFIER_PATTERN.findall(titles[right])
            if not set(added) <= set(_split_words(" ".join(qualifiers))):
                return False
        if not (descriptions[left] and descriptions[right]):
            min_word_count = 1 if descriptions[left] == descriptions[right] else 3
            return not added and len(title_words[left]) >= min_word_count
        min_overlap = MIN_OVERLAP if added else MIN_OVERLAP_WITH_SAME_TITLE
        return _compute_overlap(descriptions[left], descriptions[right]) >= min_overlap

    return np.array([is_duplicate(*pair) for pair in pair_positions.reshape(-1, 2).tolist()], bool)


def _split_words(text: str) -> list[str]:
    return re.findall(r"\d+|[\u3040-\u9fff]|[^\W\d_]+[+#]*", text.lower())


def _find_added_words(left: list[str], right: list[str]) -> list[str] | None:
    """Return the words that only the longer title has, or None if the titles also differ by more than typos."""
    short, long = sorted((left, right), key=len)
    added = []
    for operation, *bounds in SequenceMatcher(None, short, long, autojunk=False).get_opcodes():
        old_words, new_words = short[bounds[0] : bounds[1]], long[bounds[2] : bounds[3]]
        if operation == "insert":
            added += new_words
        elif operation != "equal" and not _is_typo("".join(old_words), "".join(new_words)):
            return None
    return added if len(added) <= len(short) else None


def _is_typo(left: str, right: str) -> bool:
    """The first two letters must agree, which separates "microeconomics" from "macroeconomics"."""
    if not (left + right).isalpha() or left[:2] != right[:2] or abs(len(left) - len(right)) > 1 or len(left) < 5:
        return False
    return sorted(left) == sorted(right) or SequenceMatcher(None, left, right).ratio() >= MIN_TYPO_SIMILARITY


@lru_cache(maxsize=64)
def _extract_bigrams(text: str) -> set[tuple[str, str]]:
    words = _split_words(text)
    return set(zip(words, [*words[1:], ""], strict=False))


def _compute_overlap(left: str, right: str) -> float:
    """Return the shared fraction of the shorter text's bigrams, reduced if the other is over twice as long."""
    smaller, larger = sorted((_extract_bigrams(left), _extract_bigrams(right)), key=len)
    return len(smaller & larger) / max(len(smaller), len(larger) / 2, 1)
