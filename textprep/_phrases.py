"""Selection of the words that can form a name, and their expansion into collocations."""

import re
from collections import Counter
from functools import lru_cache, partial

from ._languages import UNSPACED_CHARACTERS, is_unspaced
from ._word_lists import load_word_list
from ._words import get_term, split_unspaced

MAX_OCCURRENCE_COUNT = 20
CONTEXT_LENGTH = 20  # characters on each side that identify an occurrence
_PREVIOUS_WORD = re.compile(r"(?<![^\s(\"“])([^\W\d_][\w-]*[ -])$")
_NEXT_WORD = re.compile(r"[ -][^\W\d_][\w+#]*")
_to_lower_case = lru_cache(maxsize=1)(str.lower)  # consecutive calls search the same long text


def is_field_name(term: str) -> bool:
    """Return whether an English term is the name of a field of study, such as "astronomy" or "cooking"."""
    return term in load_word_list("fields")


def is_name_candidate(word: str, language: str) -> bool:
    """Return whether a word can be the head of a name: a noun, but no number, date, measurement unit or vague word."""
    term = get_term(word, language)
    if not term or (word[0].isdigit() and word[1:] not in ("D", "d")) or re.search(r"\d\d", word):
        return False
    if is_unspaced(word):
        return len(word) > 1
    if language != "english" or not term.islower():
        return True
    is_verb_form = word.endswith(("ed", "ing")) and term != word.lower()
    is_abbreviation = len(word) < 3 and word.islower()
    is_excluded = term in load_word_list("not-nouns") or term in load_word_list("vague.txt")
    return not (is_verb_form or is_abbreviation or is_excluded)


def expand_phrase(word: str, text: str, language: str) -> str:
    """Extend a word with the neighbors that it usually has in `text`, such as "algebra" to "linear algebra"."""
    unspaced = is_unspaced(word)
    separator, max_length = ("", 5) if unspaced else (" ", 3)
    get_neighbors = _get_adjacent_characters if unspaced else partial(_get_adjacent_words, language=language)
    parts = [word]
    while len(parts) < max_length:
        spans = _find_spans(separator.join(parts), text, unspaced)
        pairs = (get_neighbors(text, start, end) for start, end in spans)
        neighbors = [(side, neighbor) for pair in pairs for side, neighbor in pair.items() if neighbor]
        if not neighbors:
            break
        (side, best), count = Counter((side, neighbor.lower()) for side, neighbor in neighbors).most_common(1)[0]
        min_fraction = 0.5 if len(parts) == 1 and not unspaced else 0.75
        if count <= len(parts) or count < min_fraction * len(spans) or best in map(str.lower, parts):
            break
        surface_form = max((neighbor for _, neighbor in neighbors if neighbor.lower() == best), key=str.islower)
        parts = [surface_form, *parts] if side == "left" else [*parts, surface_form]
    return separator.join(parts)


def _find_spans(phrase: str, text: str, unspaced: bool) -> list[tuple[int, int]]:
    """Find a phrase in singular or plural. The search ignores case, except for short words such as "US"."""
    if len(phrase) > 2 and len(lower_text := _to_lower_case(text)) == len(text):
        phrase, text = phrase.lower().removesuffix("s"), lower_text
    spans: dict[tuple[str, str], tuple[int, int]] = {}  # keyed by context, so that a repeated passage counts once
    end = 0
    while len(spans) < MAX_OCCURRENCE_COUNT and (start := text.find(phrase, end)) >= 0:
        end = start + len(phrase)
        end += text[end : end + 1] == "s"
        if unspaced or not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            spans[text[max(0, start - CONTEXT_LENGTH) : start], text[end : end + CONTEXT_LENGTH]] = (start, end)
    return list(spans.values())


def _get_adjacent_characters(text: str, start: int, end: int) -> dict[str, str]:
    """Return the character on each side of a span of unspaced text, or "" where it is a particle or filler."""
    left = re.split(f"[^{UNSPACED_CHARACTERS}]", text[max(0, start - 4) : start])[-1] + text[start]
    right = text[end - 1] + re.split(f"[^{UNSPACED_CHARACTERS}]", text[end : end + 4])[0]
    return {"left": "".join(split_unspaced(left)[-1:])[-2:-1], "right": "".join(split_unspaced(right)[:1])[1:2]}


def _get_adjacent_words(text: str, start: int, end: int, language: str) -> dict[str, str]:
    """Return the word on each side of a span, or "" where it cannot be part of a name."""
    matches = _PREVIOUS_WORD.search(text[max(0, start - 30) : start]), _NEXT_WORD.match(text, end)
    left, right = (match[0].strip(" -") if match else "" for match in matches)
    left_term = get_term(left, language)
    accepts_left = left_term and left_term not in load_word_list("vague.txt")
    if is_field_name(text[start:end].lower()):  # "computer science" is also a field, but "music educators" is not
        accepts_right = is_field_name(right.lower())
    else:
        accepts_right = is_name_candidate(right, language)
    return {"left": left if accepts_left else "", "right": right if accepts_right else ""}
