"""The edit that retrains the classifier on the user's decisions."""

from dataclasses import dataclass

import pandas as pd

from .. import flows
from ..common import format_count
from ..taxonomy import NO_NODE, Result, release_undecided_units
from ._edit import Edit, EditContext


@dataclass(frozen=True)
class LearnFromDecisions(Edit):
    """Reassign the undecided units among the existing nodes."""

    command = "learn"
    is_guarded = True
    summarized_moves = ("moved",)

    def apply(self, draft: Result, context: EditContext) -> Result:
        if (draft.units["decided_node"] == NO_NODE).all():
            return draft
        return flows.run_retraining(release_undecided_units(draft), context.load_texts(), context.options)

    def format_headline(self, result: Result, changes: pd.DataFrame) -> str:
        decisions = format_count((result.units["decided_node"] != NO_NODE).sum(), "decision")
        return f"Learnt from {decisions}: {format_count((changes['change'] == 'moved').sum(), 'unit')} moved."
