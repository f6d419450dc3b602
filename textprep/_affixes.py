"""Detection of a prefix or suffix that most titles share, such as "Watched " or " | Evening classes"."""

import re
from collections import Counter
from collections.abc import Sequence

SAMPLE_SIZE = 1000
MAX_TITLE_LENGTH = 300
MIN_TITLE_COUNT = 8
MIN_TITLE_FRACTION = 0.5
MIN_SINGLE_WORD_FRACTION = 0.9  # a single word that starts fewer titles may be the name of a dominant subject
_TOKEN = re.compile(r"\d+|[^\W\d_]+[+#]*|[\W_]")
_NUMBER = r"\d+"
_DELIMITERS = frozenset(map(re.escape, "|[]【】"))


def find_title_affixes(titles: Sequence[str]) -> str:
    """Return a regex for the common prefix and suffix of shuffled titles, or "". All numbers count as equal."""
    tokenized = [
        [_NUMBER if token.isdecimal() else re.escape(token) for token in _TOKEN.findall(title[:MAX_TITLE_LENGTH])]
        for title in dict.fromkeys(titles[:SAMPLE_SIZE])
    ]
    prefix = "".join(_find_common_prefix(tokenized))
    suffix = "".join(reversed(_find_common_prefix([tokens[::-1] for tokens in tokenized])))
    return "|".join(filter(None, [prefix and f"^{prefix}", suffix and f"{suffix}$"]))


def _find_common_prefix(titles: list[list[str]]) -> list[str]:
    """Return the longest proper prefix of most titles that contains a word and ends in punctuation or a space."""
    prefix: list[str] = []
    best_prefix: list[str] = []
    matching = titles
    while next_tokens := Counter(title[len(prefix)] for title in matching if len(title) > len(prefix) + 1):
        token, count = next_tokens.most_common(1)[0]
        if count <= MIN_TITLE_FRACTION * len(titles) or count < MIN_TITLE_COUNT:
            break
        prefix.append(token)
        matching = [title for title in matching if title[: len(prefix)] == prefix]
        word_count = sum(pattern[0].isalpha() for pattern in prefix)
        accepts_single_word = not _DELIMITERS.isdisjoint(prefix) or count > MIN_SINGLE_WORD_FRACTION * len(titles)
        if word_count >= (1 if accepts_single_word else 2) and not token[0].isalpha() and token != _NUMBER:
            best_prefix = prefix.copy()
    return best_prefix
