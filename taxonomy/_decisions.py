"""Users' decisions on units."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ._result import Result
from ._schema import EDIT_SOURCES, DecisionSource, Status, update_rows
from ._tree import NO_NODE


def record_decisions(result: Result, rows: np.ndarray, nodes: np.ndarray, source: DecisionSource) -> Result:
    """Record that the units at `rows` of `Result.get_known_units` belong to the corresponding `nodes`."""
    tables, offset = [], 0
    for table in (result.units, result.absent_units):
        is_in_table = (offset <= rows) & (rows < offset + len(table))
        table_rows = rows[is_in_table] - offset
        offset += len(table)
        if len(table_rows):
            old_nodes, decided_nodes, predicted = (
                table[name].to_numpy()[table_rows] for name in ("node", "decided_node", "predicted_subject")
            )
            cells = {
                "predicted_subject": np.where(decided_nodes == NO_NODE, result.tree.get_subjects(old_nodes), predicted),
                "decided_node": nodes[is_in_table],
                "decision_source": source,
                "status": Status.OK,
                "is_trained": False,
            }
            table = update_rows(table, pd.DataFrame(cells, table_rows))
        tables.append(table)
    return apply_constraints(replace(result, units=tables[0], absent_units=tables[1]))


def apply_constraints(result: Result) -> Result:
    """Move each unit that is outside its decided node into it, and mark it pending so that it gets a topic."""
    nodes, decided_nodes = (result.units[name].to_numpy() for name in ("node", "decided_node"))
    rows = np.flatnonzero(decided_nodes != NO_NODE)
    rows = rows[~result.tree.is_within(nodes[rows], decided_nodes[rows])]
    cells = {"node": decided_nodes[rows], "is_pending": True, "is_trained": False}
    return replace(result, units=update_rows(result.units, pd.DataFrame(cells, rows)))


def get_decided_rows(result: Result) -> np.ndarray:
    """Return the rows of the units that were moved or answered."""
    return np.flatnonzero(result.units["decision_source"].isin(EDIT_SOURCES))
