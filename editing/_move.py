"""Edits that put units and nodes into a node."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from ..common import InputError
from ..common.limits import MAX_TREE_DEPTH
from ..corpora import is_in, normalize_name, unescape_formulas
from ..taxonomy import NO_NODE, DecisionSource, Result, Tree, record_decisions, split_path
from ._edit import Edit, EditContext, NodeReference
from ._tree_operations import reparent_node

ROOT_NAMES = ("/", "top", "root", "")


@dataclass(frozen=True)
class NewNode:
    """A node that the edit creates."""

    name: str
    parent: NodeReference = NO_NODE

    @classmethod
    def from_path(cls, path: str) -> Self:
        *ancestors, name = split_path(path)
        return cls(name, " > ".join(ancestors))


@dataclass(frozen=True)
class MoveIntoNode(Edit):
    """Move units, whole courses and other nodes into a node. Later runs keep them there."""

    command = "move"
    decision_source: ClassVar = DecisionSource.MOVE
    target: NodeReference | NewNode  # for `nodes` it may be the root, which makes them subjects
    unit_ids: Sequence[str] = ()
    courses: Sequence[str] = ()
    nodes: Sequence[NodeReference] = ()
    unit_keys: Sequence[int] = ()

    def apply(self, draft: Result, context: EditContext) -> Result:
        node_ids = [draft.tree.find_node(node).id for node in self.nodes]
        rows = np.union1d(_find_rows_by_id(draft, self.unit_ids), _find_rows_by_course(draft, self.courses))
        rows = np.union1d(rows, find_rows_by_key(draft, self.unit_keys))
        if isinstance(self.target, NewNode):
            target = draft.tree.add_user_node(self.target.name, _find_node_or_root(draft.tree, self.target.parent)).id
        elif len(rows) or node_ids:
            target = _find_node_or_root(draft.tree, self.target)
        else:
            raise InputError("There is nothing to move. Give unit ids, --course or --node.")
        if target == NO_NODE and len(rows):
            raise InputError("Only a --node can be moved to the top. Units need a subject.")
        if len(draft.tree.get_path(target)) > MAX_TREE_DEPTH:
            raise InputError(f"The tree would have more than {MAX_TREE_DEPTH} levels.")
        for node_id in node_ids:
            draft = reparent_node(draft, node_id, target)
        return record_decisions(draft, rows, np.full(len(rows), target), self.decision_source)


class LabelUnits(MoveIntoNode):
    """Answer questions. Unlike moves, which users make for errors only, answers are evidence of accuracy."""

    command = "answer"
    decision_source = DecisionSource.ANSWER


def find_rows_by_key(result: Result, keys: Sequence[int]) -> np.ndarray:
    rows = np.flatnonzero(result.units["key"].isin(keys))
    if len(rows) < len(set(keys)):
        raise InputError("A run has removed that unit from the catalog.")
    return rows


def _find_node_or_root(tree: Tree, reference: NodeReference) -> int:
    is_root_name = reference in ROOT_NAMES and not (reference and tree.match_nodes(str(reference)))
    return NO_NODE if reference == NO_NODE or is_root_name else tree.find_node(reference).id


def _find_rows_by_id(result: Result, unit_ids: Sequence[str]) -> np.ndarray:
    """The ids may be escaped as in units.csv."""
    if not unit_ids:
        return np.empty(0, int)
    known_ids = result.units["id"]
    ids = pd.Series([unit_id.encode(errors="replace").decode().strip() for unit_id in unit_ids], dtype="str")
    ids = ids.where(is_in(ids, known_ids), unescape_formulas(ids))
    if len(unknown_ids := ids[~is_in(ids, known_ids)]):
        raise InputError(f"No unit has the id {unknown_ids.iloc[0]!r}. The ids are in the id column of units.csv.")
    return np.flatnonzero(is_in(known_ids, ids))


def _find_rows_by_course(result: Result, courses: Sequence[str]) -> np.ndarray:
    if not courses:
        return np.empty(0, int)
    known_courses = {normalize_name(course): course for course in result.units["course"].unique() if course}
    if not known_courses:
        raise InputError("The result has no courses. Name their column with `run --course COL --refit`.")
    for course in courses:
        if normalize_name(course) not in known_courses:
            closest = get_close_matches(normalize_name(course), known_courses, n=1, cutoff=0)[0]
            raise InputError(f"There is no course {course!r}. Did you mean {known_courses[closest]!r}?")
    return np.flatnonzero(result.units["course"].isin([known_courses[normalize_name(course)] for course in courses]))
