"""Feature selection on a table of strings: column type inference and numeric encoding."""

import re
import unicodedata

import numpy as np
import pandas as pd
from sklearn.base import clone

from ._base import Selector
from ._matrices import compute_ranks, rescale
from ._numbers import find_valid_marks, infer_decimal_mark, parse_numbers

MISSING_VALUES = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"})
#: Missing in a numeric column, but valid categories in any other.
MISSING_NUMBERS = {"none", "nil", "missing", "unknown", "n.a", "nd", "n.d", ".", "-", "--", "–", "—", "#div/0!"}
ID_NAME_PATTERN = re.compile(r"(?i:(^|[\W_])(id|uuid)($|[\W_])|^(index|row|no\.?|#|unnamed: \d+|)$)|[a-z](Id|ID)$")
MAX_CATEGORY_COUNT = 20
#: NFKC would convert these too, but would also turn 10² into 102.
FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def score_columns(table: pd.DataFrame, selector: Selector, labels: pd.Series | None = None) -> pd.DataFrame:
    """Fit a clone of `selector` to a table of strings, and return `feature`, `score` and `selected` for each column.

    Each column is encoded as one standardized feature, so its scale and its category count have no effect. Missing
    numbers are imputed with the median, and missing categories form a category. Identifiers and free text rank last,
    with the constant columns. Empty rows are skipped. `labels` has one entry per row and may be mostly empty; its
    class count sets the selector's `n_clusters`, if it has one.
    """
    if labels is not None and len(labels) != len(table):
        raise ValueError(f"The table has {len(table)} rows, but labels has {len(labels)} entries.")
    columns = [_Column(str(name), cells) for name, cells in table.items()]
    row_mask = np.any([column.codes >= 0 for column in columns], axis=0)
    if row_mask.sum() < 2:
        raise ValueError(f"Feature selection requires at least 2 non-empty rows; the table has {row_mask.sum()}.")

    valid_marks = [find_valid_marks(column.values_by_mark) for column in columns]
    table_marks = {mark for marks in valid_marks if len(marks) == 1 for mark in marks}
    features, is_categorical = zip(*(column.encode(row_mask, table_marks) for column in columns), strict=True)
    if not any(np.ptp(feature) for feature in features):
        raise ValueError("There is nothing to select: every column is constant, an identifier or free text.")
    y = None if labels is None else _factorize(labels, MISSING_VALUES | {"-1", "-1.0"})[0][row_mask]
    selector = clone(selector)
    if y is not None and y.max() >= 0 and "n_clusters" in selector.get_params():
        selector.set_params(n_clusters=len(np.unique(y[y >= 0])))
    selector.fit(_build_feature_matrix(features, is_categorical), y)
    return pd.DataFrame({"feature": table.columns, "score": selector.scores_, "selected": selector.get_support()})


class _Column:
    """A column as its distinct `cells` and each row's index into them (`codes`, -1 if missing).

    `values_by_mark` holds the cells parsed under each decimal mark, and is empty unless the column is numeric.
    """

    def __init__(self, name: str, column: pd.Series) -> None:
        self.name = name
        self.codes, self.cells = _factorize(column, MISSING_VALUES | MISSING_NUMBERS)
        self.values_by_mark = parse_numbers(self.cells)
        is_number = ~np.isnan(self.values_by_mark["."]) | ~np.isnan(self.values_by_mark[","])
        if self.cells and is_number.all():
            return
        is_mostly_numeric = is_number.sum() > 10 and is_number[self.codes[self.codes >= 0]].mean() >= 0.8
        if is_mostly_numeric and not ID_NAME_PATTERN.search(name):
            cell = self.cells[is_number.argmin()]
            raise ValueError(f"Column {name!r} is numeric but contains {cell!r}. Correct or clear such cells.")
        self.codes, self.cells = _factorize(column, MISSING_VALUES)
        self.values_by_mark = {}

    def encode(self, row_mask: np.ndarray, table_marks: set[str]) -> tuple[np.ndarray, bool]:
        """Return the masked rows' numbers or category codes, and whether they are codes. Identifiers give zeros."""
        codes = self.codes[row_mask]
        present_codes = codes[codes >= 0]
        row_count, distinct_count = len(codes), len(self.cells)
        is_mostly_distinct = distinct_count > len(present_codes) / 2
        is_named_id = is_mostly_distinct and distinct_count > 2 and ID_NAME_PATTERN.search(self.name)
        if self.values_by_mark:
            values = self.values_by_mark[infer_decimal_mark(self.name, self.cells, self.values_by_mark, table_marks)]
            is_row_number = distinct_count == row_count >= 10 and (np.diff(np.sort(values)) == 1).all()
            if is_row_number or (is_named_id and not (values % 1).any()):
                return np.zeros(row_count), False
            values = rescale(values)
            return np.append(values, np.median(values[present_codes]))[codes], False  # code -1 indexes the median
        is_free_text = (is_mostly_distinct and distinct_count > MAX_CATEGORY_COUNT) or distinct_count == row_count > 3
        if is_named_id or is_free_text:
            return np.zeros(row_count), False
        _, codes, counts = np.unique(codes, return_inverse=True, return_counts=True)
        return np.minimum(compute_ranks(-counts), MAX_CATEGORY_COUNT - 1)[codes], True


def _factorize(column: pd.Series, missing_values: frozenset[str]) -> tuple[np.ndarray, list[str]]:
    """Return codes (-1 if missing) and distinct cells, ignoring case, width, outer spaces and a final period."""
    codes, cells = pd.factorize(column)
    cells = [unicodedata.normalize("NFC", str(cell)).translate(FULL_WIDTH_TO_ASCII) for cell in cells.tolist()]
    cells = [cell.strip().casefold() for cell in cells]
    cells = [cell.removesuffix(".") or cell for cell in cells]
    distinct_cells = list(dict.fromkeys(cell for cell in cells if cell not in missing_values))
    code_by_cell = {cell: code for code, cell in enumerate(distinct_cells)}
    return np.array([*(code_by_cell.get(cell, -1) for cell in cells), -1])[codes], distinct_cells


def _build_feature_matrix(features: tuple[np.ndarray, ...], is_categorical: tuple[bool, ...]) -> np.ndarray:
    """Standardize the features, with categories ranked along the table's first principal axis.

    Reciprocal averaging finds the axis, so categories that occur in similar rows get similar ranks.
    """
    X = np.column_stack([_standardize(feature) for feature in features])
    codes_by_column = {column: features[column] for column in np.flatnonzero(is_categorical)}
    row_scores = X.sum(axis=1)
    for _ in range(30 if codes_by_column else 0):
        for column, codes in codes_by_column.items():
            X[:, column] = _standardize(_average_by_category(row_scores, codes)[codes])
        row_scores = _standardize(X @ (row_scores @ X))
    for column, codes in codes_by_column.items():
        X[:, column] = _standardize(compute_ranks(_average_by_category(row_scores, codes))[codes])
    return X


def _average_by_category(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return np.bincount(codes, values) / np.bincount(codes)


def _standardize(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))
