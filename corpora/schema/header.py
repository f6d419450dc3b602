"""Detection of the header row and of totals rows in a grid of cells."""

import re

from .names import MAX_NAME_LENGTH, get_role, is_known_name, is_title_name, to_key

HEADER_SEARCH_ROWS = 50  # non-empty rows
MAX_PREAMBLE_ROWS = 10  # rows of about the table's width that may precede the header
_TOTALS_LABEL = re.compile(
    r"((grand )?totals?|summe|gesamt|totale|итого|合计|总计|合計)\W*|showing top \d+ results|```", re.IGNORECASE
)


def find_header_index(rows: list[list[str]], expected_keys: frozenset[str]) -> int:
    """Return the index of the header among non-empty `rows`.

    The first wide row is the default. A later one replaces it only on the evidence of known column names.
    """
    filled = [[index for index, cell in enumerate(row) if cell.strip()] for row in rows]
    width = max(map(len, filled))
    last_column = max(indices[-1] for indices in filled)
    known_keys = [
        {to_key(cell) for cell in row if is_known_name(cell) or to_key(cell[:MAX_NAME_LENGTH]) in expected_keys}
        for row in rows
    ]
    best, *candidates = [
        index
        for index, row in enumerate(rows)
        if len(filled[index]) + (not row[0]) > width // 2 or (known_keys[index] and len(row) >= width)
    ]
    for index in candidates[:MAX_PREAMBLE_ROWS]:
        keys, best_keys = known_keys[index], known_keys[best]
        has_title = any(is_title_name(key) or key in expected_keys for key in keys)
        is_wider = filled[best][-1] < last_column and len(filled[best]) < len(filled[index])
        if is_wider and (not best_keys or len(filled[best]) == 1):
            is_better = len(keys) + has_title > len(best_keys)
        elif best_keys:  # requires more evidence, because a unit may be titled "Title"
            evidence_count = any(get_role(key) == "id" for key in keys) + (len(keys) == len(filled[index])) + is_wider
            is_better = has_title and len(best_keys) == 1 and evidence_count >= 2
        else:
            is_better = has_title and len(keys) >= min(2, width)
        if is_better:
            best = index
    return best


def find_totals_label(cells: list[str], header: list[str], is_first_or_last: bool) -> str:
    """Return the label of a totals row, or "". It precedes only numbers, or is the row's only known column."""
    label, *values = [cell.strip() for cell in cells if cell.strip()]
    if is_first_or_last and _TOTALS_LABEL.fullmatch(label) and not any(map(str.isalpha, "".join(values))):
        return label
    fields = {to_key(name): cell.strip() for name, cell in zip(header, cells, strict=False) if cell.strip()}
    texts = [cell for key, cell in fields.items() if is_known_name(key)]
    is_totals_row = len(texts) == 1 and _TOTALS_LABEL.fullmatch(texts[0]) and not any(map(is_title_name, fields))
    return texts[0] if is_totals_row else ""


def is_header(names: list[str]) -> bool:
    """Return whether `names` are column names, as opposed to the first unit of a file without a header."""
    if any(is_known_name(name) or (get_role(name) == "title" and len(name.split()) < 4) for name in names):
        return True
    return len(names) > 1 and not any(len(name.split()) > 3 or re.search(r"\d\d|^\d|://", name) for name in names)
