"""Language names and scripts."""

import re

from ._word_lists import load_word_list

LANGUAGES = dict(entry.split("=") for entry in sorted(load_word_list("languages.txt")))  # code -> name
UNSPACED_LANGUAGES = ("chinese", "japanese")  # written without spaces between words
UNSPACED_CHARACTERS = "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff"  # regex ranges of Chinese characters and kana


def get_language_name(language: str) -> str | None:
    """Return the canonical name for a name, code or locale, such as "Polish", "pl" or "pl_PL"; None if unknown."""
    language = language.strip().lower()
    return language if language in LANGUAGES.values() else LANGUAGES.get(re.split("[-_]", language)[0])


def is_unspaced(word: str) -> bool:
    """Return whether a word starts with a Chinese character or kana."""
    return "\u3005" <= word[0] <= "\u9fff"
