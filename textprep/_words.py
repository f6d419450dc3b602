"""Tokenization into words, and mapping of each word to its term (lemma or stem)."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from nltk.stem import SnowballStemmer
from nltk.tokenize import RegexpTokenizer

from ._cleaning import normalize_text
from ._languages import UNSPACED_CHARACTERS, is_unspaced
from ._lemmatizer import EnglishLemmatizer
from ._word_lists import load_stop_words, load_word_list

MAX_WORD_LENGTH = 40
CACHE_SIZE = 1 << 16
_LETTER = rf"(?:[^\W_{UNSPACED_CHARACTERS}]|[\u0900-\u0963])"  # \w excludes Devanagari vowel signs
_TOKENIZER = RegexpTokenizer(
    rf"[{UNSPACED_CHARACTERS}]+|(?<!\w)\.(?i:net)\b|\b[A-Za-z](?:\+\+|#)|{_LETTER}+(?:(?<=n)['’]t\b)?"
)
# Only their case distinguishes these terms from stop words, filler and variable names.
_CASE_SENSITIVE_TERMS = frozenset({"US", "IT", "WHO", "R", "C", "Go"})
_UNSPACED_FILLER = sorted(filter(is_unspaced, load_word_list("filler.txt")), key=lambda word: (-len(word), word))
_UNSPACED_SEPARATOR = re.compile("|".join([*_UNSPACED_FILLER, "[\u3041-\u309f]"]))


@lru_cache(maxsize=CACHE_SIZE)
def split_words(text: str) -> list[str]:
    """Return the words in their original case. Chinese and Japanese text gives character unigrams and bigrams."""
    if text.isascii() and text.isalpha():
        return [text]
    words: list[str] = []
    for token in _TOKENIZER.tokenize(normalize_text(text)):
        if is_unspaced(token):
            words += [run[i : i + n] for run in split_unspaced(token) for n in (1, 2) for i in range(len(run) - n + 1)]
        else:
            words.append(token)
    return words


def split_unspaced(text: str) -> list[str]:
    """Split Chinese or Japanese text at filler words and hiragana particles."""
    return [run for run in _UNSPACED_SEPARATOR.split(text) if run]


@lru_cache(maxsize=CACHE_SIZE)
def get_term(word: str, language: str) -> str:
    """Return a word's lemma or stem, or "" for a stop word, filler or a number."""
    return "" if is_stop_word(word, language) else lemmatize_word(word, language)


def is_stop_word(word: str, language: str) -> bool:
    """Return whether a word is empty, a stop word, filler or a number."""
    if not word or word in _CASE_SENSITIVE_TERMS or is_unspaced(word):
        return not word
    word = word.lower()
    return (
        not 2 <= len(word) <= MAX_WORD_LENGTH
        or word in load_stop_words(language)
        or word.isdigit()
        or word.endswith(("'t", "’t"))
    )


@lru_cache(maxsize=CACHE_SIZE)
def lemmatize_word(word: str, language: str) -> str:
    """Return a word's lemma or stem, or "" if its English lemma is a stop word."""
    if word in _CASE_SENSITIVE_TERMS or is_unspaced(word):
        return word
    lemma = _load_lemmatizer(language)(word.lower())
    return "" if language == "english" and lemma in load_stop_words(language) else lemma


@cache
def _load_lemmatizer(language: str) -> Callable[[str], str]:
    if language == "english":
        return EnglishLemmatizer().lemmatize
    return SnowballStemmer(language).stem if language in SnowballStemmer.languages else str
