"""The estimator's edit methods."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from .. import editing
from ..corpora import Catalog, read_table, to_text_table
from ..editing import NodeReference
from ..flows import Options
from ..taxonomy import Result


class EditingMixin:
    """Each edit changes the fitted estimator and returns it. A result directory changes only with `save`."""

    result_: Result
    catalog_: Catalog
    options_: Options

    def rename(self, node: NodeReference, name: str) -> Self:
        """Give a subject or a topic a name that later runs keep."""
        return self._apply_edit(editing.RenameNode(node, name))

    def merge(self, *nodes: NodeReference) -> Self:
        """Merge subjects or topics into the first one."""
        return self._apply_edit(editing.MergeNodes(nodes))

    def delete(self, node: NodeReference) -> Self:
        """Delete a subject or a topic that has no units."""
        return self._apply_edit(editing.DeleteNode(node))

    def move(
        self,
        node: NodeReference,
        ids: Sequence[Any] | str = (),
        *,
        courses: Sequence[str] = (),
        nodes: Sequence[NodeReference] = (),
        new: bool = False,
    ) -> Self:
        """Move units, courses or other nodes into a node. Later runs keep them there.

        Parameters
        ----------
        node : str or int
            An id, a name or a path.
        ids : str or sequence
            Values of the `id` column of `units_`.
        courses, nodes : sequences
        new : bool, default=False
            Whether to create the node first.
        """
        unit_ids = [ids] if isinstance(ids, str) else list(map(str, ids))
        target = editing.NewNode.from_path(str(node)) if new else node
        return self._apply_edit(editing.MoveIntoNode(target, unit_ids, courses, nodes))

    def split(self, node: NodeReference, into: int | Sequence[str] = 2) -> Self:
        """Split a subject or a topic into a number of parts, or into parts with the given names."""
        return self._apply_edit(editing.SplitNode(node, into))

    def apply(self, corrections: pd.DataFrame | str | Path, accept: bool = False) -> Self:
        """Import an edited copy of `units_`, `subjects_` or `topics_`, or a file as `microclust apply` does.

        Conflicts and ignored cells give warnings. Too many changes raise HeldError, unless `accept`.
        """
        if isinstance(corrections, pd.DataFrame):
            table = to_text_table(corrections).to_pandas()
        else:
            table = read_table(corrections, editing.SHEET_COLUMNS)
        return self._apply_edit(editing.ApplySpreadsheet(table), accept)

    def learn(self, accept: bool = False) -> Self:
        """Reassign the undecided units from all decisions. Too many changes raise HeldError, unless `accept`."""
        return self._apply_edit(editing.LearnFromDecisions(), accept)

    def _apply_edit(self, edit: editing.Edit, accept: bool = False) -> Self:
        check_is_fitted(self, "result_")
        context = editing.EditContext(lambda: self.catalog_.units, self.options_, self.catalog_.columns)
        transaction = editing.Transaction.prepare(edit, self.result_, context)
        self.result_ = transaction.finish(editing.Request(), accept) or self.result_
        for message in transaction.warnings:
            warnings.warn(message, stacklevel=3)
        return self
