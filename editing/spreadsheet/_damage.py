"""Recognizing what spreadsheet programs make of text: dates, numbers, error values and other encodings."""

import re
from datetime import date, timedelta
from itertools import permutations
from unicodedata import normalize

#: Error values, and the placeholders of characters that an encoding lacks.
LOSS_PATTERN = re.compile(r"^#(?:NAME\?|VALUE!|REF!|DIV/0!|NUM!|N/A|ERROR!|#+)$|^Err:\d+$|\?\?|\ufffd|[^\W\d]\?[^\W\d]")
NUMBER_PATTERN = re.compile(r"[+-]?[$€£]?(\d[\d.,]*(?:e[+-]?\d+)?)\s?%?", re.IGNORECASE)
MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
#: Two to six numbers and month names, with the separators of dates and times.
DATE_PATTERN = re.compile(r"(?:\d{1,4}|[^\W\d]{3,9})(?:[-/.:, T]{1,2}(?:\d{1,4}|[^\W\d]{2,9})){1,6}\.?")
SERIAL_DATE_EPOCH = date(1899, 12, 30)
ENCODINGS = ("utf-8", "cp1252", "cp1251", "cp1250", "latin-1", "mac_roman", "cp932", "gbk")


def is_damaged(cell: str, original: str) -> bool:
    """Return whether `cell` differs from `original` only as opening and saving a spreadsheet can make it."""
    if cell == original or not cell:
        return False
    is_boolean = original.upper() == cell in ("TRUE", "FALSE")
    is_converted = is_boolean or _is_same_number(cell, original) or _is_same_date(cell, original)
    return is_converted or bool(LOSS_PATTERN.search(cell)) or _is_misencoded(cell, original)


def _is_misencoded(cell: str, original: str) -> bool:
    if original.isascii():
        return False
    # Windows replaces a character that the code page lacks by "?", or by its base letter.
    pattern = ""
    for character in original:
        base = character if character.encode("cp1252", "ignore") else normalize("NFKD", character)[0]
        pattern += f"[{re.escape(character + base)}{'' if character.isascii() else '?'}]"
    pairs = permutations(ENCODINGS, 2)
    misread = (original.encode(written, "replace").decode(read, "replace") for written, read in pairs)
    return bool(re.fullmatch(pattern, cell)) or cell in misread


def _is_same_number(cell: str, original: str) -> bool:
    values = []
    for text in (cell, original):
        if not (match := NUMBER_PATTERN.fullmatch(text)):
            return False
        try:
            digits = re.sub(r",(?=\d{3}\b)", "", match[1]).replace(",", ".")
            values.append(f"{float(digits) / (100 if text.endswith('%') else 1):.5e}")
        except ValueError:
            return False
    return values[0] == values[1]


def _is_same_date(cell: str, original: str) -> bool:
    """A conversion keeps the original's numbers, in any order, and adds a year, a day or a month name."""
    if re.fullmatch(r"[2-5]\d{4}", cell):
        cell = str(SERIAL_DATE_EPOCH + timedelta(int(cell)))
    old, new = _parse_date_parts(original), _parse_date_parts(cell)
    if not old or not new or None in old:
        return False
    if None in new and len(new) != len(old):
        return False
    is_reformatted = len(new) > len(old) or bool(re.search(r"[^\W\d]", cell))
    return is_reformatted and len(set(old) - set(new)) <= new.count(None) <= 1


def _parse_date_parts(text: str) -> list[int | None]:
    """Return the numbers modulo 100. A word is its month, or None if it could be a month in another language."""
    if not (DATE_PATTERN.fullmatch(text) and re.search(r"\d", text)):
        return []
    parts: list[int | None] = []
    for token in re.findall(r"\d+|[^\W\d]{3,}", text.lower()):
        if token.isdigit():
            parts.append(int(token) % 100)
        elif months := [number for number, month in enumerate(MONTHS, start=1) if month.startswith(token)]:
            parts.append(months[0])
        elif len(token) <= 4:
            parts.append(None)
        else:
            return []
    return parts
