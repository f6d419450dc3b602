"""Text search over units. templates/search.js applies the same rules in the browser."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

SEARCH_RULES = json.loads((Path(__file__).with_name("templates") / "search-rules.json").read_bytes())


class SearchIndex:
    """The normalized titles of units, and their whole text, which starts with the title."""

    def __init__(self, titles: pd.Series, bodies: pd.Series) -> None:
        self._fields = {"title": _normalize_texts(titles), "text": _normalize_texts(titles + " " + bodies)}

    def find_rows(self, query: str) -> np.ndarray:
        """Return the rows that contain every word of `query`, by rank and then by title length."""
        folded_query = _fold_characters(pa.array([f" {query}"]))
        words = pc.split_pattern_regex(folded_query, SEARCH_RULES["separator"]["pattern"]).flatten()
        terms = {
            "words": list(filter(None, _separate_words(words).to_pylist())),
            "phrase": _normalize_texts(pd.Series([query])).to_pylist(),
        }
        if not terms["words"]:
            return np.empty(0, int)
        rows = np.flatnonzero(_match_terms(self._fields["text"], "{}", terms["words"]))
        fields = {name: texts.take(rows) for name, texts in self._fields.items()}
        masks = [
            _match_terms(fields[rank["field"]], rank["pattern"], terms[rank["terms"]]) for rank in SEARCH_RULES["ranks"]
        ]
        ranks = np.select(masks, range(len(masks)), default=len(masks))
        return rows[np.lexsort((pc.utf8_length(fields["title"]).to_numpy(), ranks))]


def _fold_characters(texts: pa.Array) -> pa.Array:
    """Remove letter case and accents."""
    texts = pc.utf8_lower(pc.utf8_normalize(texts, "NFKD"))
    for letter, spelling in SEARCH_RULES["spellings"].items():
        texts = pc.replace_substring(texts, letter, spelling)
    return pc.replace_substring_regex(texts, SEARCH_RULES["ignored"]["pattern"], "")


def _separate_words(texts: pa.Array) -> pa.Array:
    """Put exactly one space between words."""
    texts = pc.replace_substring_regex(texts, SEARCH_RULES["syllable"]["pattern"], r" \0 ")
    return pc.replace_substring_regex(texts, SEARCH_RULES["separator"]["pattern"], " ")


def _normalize_texts(texts: pd.Series) -> pa.Array:
    """Return the words of each text without case or accents, with a space before and after each."""
    return _separate_words(_fold_characters(pa.array(" " + texts + " ", pa.large_string())))


def _match_terms(texts: pa.Array, template: str, terms: list[str]) -> np.ndarray:
    """Return a mask of the texts that match `template`, a pattern of SEARCH_RULES["ranks"], for every term."""
    patterns = (re.sub(" +", " ", template.format(term.replace("+", r"\+"))) for term in terms)
    return np.logical_and.reduce([np.asarray(pc.match_substring_regex(texts, pattern)) for pattern in patterns])
