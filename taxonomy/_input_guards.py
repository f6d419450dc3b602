"""The checks of a run's input against that of earlier runs. Each returns a message for each reason to hold the run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ..corpora import TaxonomyEntry, normalize_name
from ..textprep import TEXT_FIELDS
from ._fuzzy_matching import MIN_TEXT_SIMILARITY, compute_text_similarity
from ._guards import exceeds_limit
from ._result import Result

# Fractions of the known units.
MAX_MISSING_FRACTION = 0.1
MIN_COMMON_FRACTION = 0.2  # that two exports of one catalog share
MAX_UNCHECKED_EDIT_FRACTION = 0.02  # the previous text is read only if more units are edited
#: The increase in repeated rows, by the columns that repeat. Ids that are row numbers do not repeat.
MAX_REPEATED_FRACTIONS = {("text_hash", "id", "course"): 0.1, ("text_hash",): 0.5}
# Other fractions.
MAX_CUMULATIVE_LOSS = 0.25  # of a peak count
MAX_DAMAGED_FRACTION = 0.2  # of a column's non-empty cells
CELL_SAMPLE_SIZE = 2000
COMPARED_TEXT_LENGTH = 500


@dataclass(frozen=True)
class InputBaseline:
    """The highest counts of the published runs, which reveal a gradual loss. It is `baseline` in run.json."""

    peak_counts: dict[str, int]  # of "units" and each text field's non-empty cells, since --accept or --allow-shrink
    peak_unit_count: int  # since --accept

    @classmethod
    def measure(cls, texts: pd.DataFrame) -> Self:
        """Return the baseline of one catalog's units."""
        counts = {field: int((texts[field] != "").sum()) for field in TEXT_FIELDS}
        return cls({"units": len(texts)} | counts, len(texts))

    def extend(self, previous: Self, allow_shrink: bool) -> Self:
        """Return the baseline to store, if this is the input's and `previous` is the stored one."""
        peaks = {} if allow_shrink else previous.peak_counts
        counts = {name: max(count, peaks.get(name, 0)) for name, count in self.peak_counts.items()}
        return type(self)(counts, max(self.peak_unit_count, previous.peak_unit_count))


def check_rows(before: Result, after: Result, allow_shrink: bool) -> Iterator[str]:
    """Check for another catalog, missing units and repeated rows."""
    keys, known_count = after.units["key"], len(before.units)
    is_common = keys.isin(before.units["key"])
    common_count, unknown_count = is_common.sum(), (~is_common & ~keys.isin(before.absent_units["key"])).sum()
    if common_count < MIN_COMMON_FRACTION * known_count and unknown_count > (1 - MIN_COMMON_FRACTION) * len(keys):
        yield (
            f"The input looks like another catalog: it has {common_count:,} of the {known_count:,} known units, and "
            f"{unknown_count:,} others. Give another catalog its own --out."
        )
    elif exceeds_limit(known_count - common_count, MAX_MISSING_FRACTION, known_count) and not allow_shrink:
        yield (
            f"The input lacks {known_count - common_count:,} of the {known_count:,} known units, as a truncated export "
            "would. If units are often removed from this catalog, add --allow-shrink."
        )
    for columns, max_fraction in MAX_REPEATED_FRACTIONS.items():
        old_count, new_count = (_count_repeated_rows(result.units, list(columns)) for result in (before, after))
        # A growing catalog may keep its number of copies per distinct row.
        expected_count = old_count * max(1, (len(keys) - new_count) / (known_count - old_count))
        if exceeds_limit(round(new_count - expected_count), max_fraction, known_count):
            yield f"{new_count:,} rows of the input repeat another row, up from {old_count:,}. Check the export."
            break


def _count_repeated_rows(units: pd.DataFrame, columns: list[str]) -> int:
    return int(units[columns][units["text_hash"].duplicated(keep=False)].duplicated().sum())


def check_cumulative_loss(baseline: InputBaseline, current: InputBaseline, allow_shrink: bool) -> Iterator[str]:
    """Check the input's counts against the peaks. With `allow_shrink`, only a minimum number of units applies."""
    unit_count = current.peak_unit_count
    peak_count = baseline.peak_unit_count if allow_shrink else baseline.peak_counts["units"]
    if exceeds_limit(
        peak_count - unit_count, 1 - MIN_COMMON_FRACTION if allow_shrink else MAX_CUMULATIVE_LOSS, peak_count
    ):
        kind = "more than --allow-shrink permits" if allow_shrink else "a large cumulative loss"
        yield f"The catalog has shrunk from {peak_count:,} to {unit_count:,} units, which is {kind}."
    for field in [] if allow_shrink else TEXT_FIELDS:
        old_count, new_count = baseline.peak_counts.get(field, 0), current.peak_counts[field]
        lost_count = old_count - new_count - max(0, peak_count - unit_count)  # removed units are reported above
        if (
            exceeds_limit(lost_count, MAX_CUMULATIVE_LOSS, old_count)
            and lost_count > MAX_UNCHECKED_EDIT_FRACTION * peak_count
        ):
            yield f"The number of units with a {field} has fallen from {old_count:,} to {new_count:,}."


def find_edited_rows(before: Result, after: Result) -> pd.DataFrame:
    """Return the `old` and `new` row of each unit whose text changed, or no rows if they are too few to check."""
    old_rows = pd.Index(before.units["key"]).get_indexer(after.units["key"])
    is_edited = (old_rows >= 0) & (
        before.units["text_hash"].to_numpy()[old_rows] != after.units["text_hash"].to_numpy()
    )
    rows = pd.DataFrame({"old": old_rows[is_edited], "new": np.flatnonzero(is_edited)})
    return rows if exceeds_limit(len(rows), MAX_UNCHECKED_EDIT_FRACTION, len(before.units)) else rows[:0]


def check_text_column(name: str, old: pd.Series, new: pd.Series, edited_rows: pd.DataFrame) -> Iterator[str]:
    """Check whether a column is emptied, constant or replaced, in a sample of the rows from `find_edited_rows`."""
    sample = edited_rows.sample(min(len(edited_rows), CELL_SAMPLE_SIZE), random_state=0)
    old_cells, new_cells = (
        column.take(rows).str.strip().reset_index(drop=True)
        for column, rows in ((old, sample["old"]), (new, sample["new"]))
    )
    is_changed = (old_cells != new_cells) & (old_cells != "")
    is_shortened = new_cells.str.len() < old_cells.str.len() / 2
    excerpts = (cells.str[:COMPARED_TEXT_LENGTH] for cells in (old_cells, new_cells))
    is_damaged = is_changed & (is_shortened | (compute_text_similarity(*excerpts) < MIN_TEXT_SIMILARITY))
    damaged_count, filled_count = round(is_damaged.mean() * len(edited_rows)), (old != "").sum()
    if not exceeds_limit(damaged_count, MAX_DAMAGED_FRACTION, filled_count):
        return
    value_fractions = new_cells[is_damaged].value_counts(normalize=True)
    if value_fractions.index[0] and value_fractions.iloc[0] > 0.5:
        damage = f"now have the same value, {value_fractions.index[0][:80]!r}"
    elif is_shortened[is_damaged].mean() > 0.5:
        damage = "are empty or have lost over half of their text"
    else:
        damage = "are replaced by unrelated text"
    count = f"{'About ' * (len(sample) < len(edited_rows))}{damaged_count:,}"
    yield f"{count} of the {filled_count:,} values of the column {name!r} {damage}."


def check_last_entry(before: Result, after: Result, entries: list[TaxonomyEntry]) -> Iterator[str]:
    """Check whether the taxonomy file ends within a name, which would otherwise count as a rename."""
    for node in after.tree.nodes.values():
        if entries and tuple(node.source_path) == entries[-1].path and node.id in before.tree.nodes:
            name, old_name = node.source_path[-1], "".join(before.tree[node.id].source_path[-1:])
            if normalize_name(old_name)[:-1].startswith(normalize_name(name)):
                yield f"The taxonomy file ends with {name!r} instead of {old_name!r}, as a truncated file would."
