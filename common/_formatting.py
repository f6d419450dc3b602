"""Formatting of values in messages."""

from collections.abc import Iterable


def format_count(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 unit" or "1,200 units"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_examples(values: Iterable[object], max_count: int = 5) -> str:
    """Join the first `max_count` values, each truncated to 80 characters, and count the rest."""
    texts = [text if len(text) <= 80 else f"{text[:20]}…{text[-59:]}" for text in map(str, values)]
    return ", ".join(texts[:max_count]) + (f" and {len(texts) - max_count} more" if len(texts) > max_count else "")
