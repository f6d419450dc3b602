"""Parsing of localized numbers: decimal points or commas, thousands separators, currency and percent signs."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

_SYMBOLS = str.maketrans({"−": "-", "’": " ", "'": " ", "\xa0": " ", "\u202f": " ", **dict.fromkeys("$€£¥₹%", "")})


def parse_numbers(cells: Sequence[str]) -> dict[str, np.ndarray]:
    """Parse lower-case cells under each decimal mark. A cell that is not a finite number under a mark gives NaN."""
    cells = [cell.translate(_SYMBOLS).strip() for cell in cells]
    values_by_mark = {}
    for mark, separator in (".,", ",."):
        integer = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[ {separator}][0-9]{{2,3}})*[ {separator}][0-9]{{3}}"
        pattern = re.compile(rf"[-+]?(?:(?:{integer})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[-+]?[0-9]+)?")
        to_literal = str.maketrans({mark: ".", separator: "", " ": ""})
        values = np.array([float(cell.translate(to_literal)) if pattern.fullmatch(cell) else np.nan for cell in cells])
        values_by_mark[mark] = np.where(np.isfinite(values), values, np.nan)
    return values_by_mark


def find_valid_marks(values_by_mark: dict[str, np.ndarray]) -> set[str]:
    """Return the decimal marks under which every cell parses."""
    return {mark for mark, values in values_by_mark.items() if not np.isnan(values).any()}


def infer_decimal_mark(
    column_name: str, cells: Sequence[str], values_by_mark: dict[str, np.ndarray], table_marks: set[str]
) -> str:
    """Return a mark that gives the column's values up to a common factor.

    If both marks are valid, `table_marks`, the marks of the unambiguous columns, decide.
    """
    valid_marks = find_valid_marks(values_by_mark)
    if not valid_marks:
        first, second = (cells[int(np.isnan(values).argmax())] for values in values_by_mark.values())
        raise ValueError(
            f"Column {column_name!r} mixes decimal commas and points ({first!r}, {second!r}). Use one decimal mark."
        )
    for marks in (valid_marks, table_marks):
        if len(marks) == 1:
            return next(iter(marks))
    depends_on_mark = values_by_mark["."] != values_by_mark[","]
    # Beside 950, 1.125 is a decimal. 1.200 is ambiguous: a format that omits the zeros of 950.000 would print 1.2.
    ambiguous = [cell for cell in compress(cells, depends_on_mark) if "," in cell or cell.endswith("0")]
    if ambiguous and values_by_mark["."][~depends_on_mark].any():
        raise ValueError(
            f"In column {column_name!r}, {ambiguous[0]!r} could contain a decimal mark or a thousands separator. "
            "Save the column without thousands separators, or with a number of decimals other than three."
        )
    return "."
