"""The tree of subjects and topics."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self
from unicodedata import category

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..common import InputError
from ..common.limits import MAX_NAME_LENGTH
from ..corpora import normalize_name

NO_NODE = -1  # as a parent: the root
MAX_SUGGESTED_NODES = 40


class NodeState(NamedTuple):
    """The cells of a node that a spreadsheet can change, as of a revision."""

    revision: int
    name: str
    description: str
    code: str
    parent: int


@dataclass(eq=False)
class Node:
    """A subject, a topic, or a deeper node.

    A merged node stays in the tree and points to the node that absorbed it. Its units and children still refer to
    it, so that a refit knows the parts of a merged subject, and a merge can be reverted.
    """

    id: int
    parent: int = NO_NODE
    generated_name: str = ""
    user_name: str = ""
    generated_description: str = ""
    user_description: str = ""
    code: str = ""
    slug: str = ""  # generated once, so that links survive a rename
    former_slugs: list[str] = field(default_factory=list)  # they redirect to it
    source_path: list[str] = field(default_factory=list)  # its path in the taxonomy file, if it is from one
    source_description: str = ""  # its description in the taxonomy file
    is_manual: bool = False  # a user created, moved or split it
    merged_into: int = NO_NODE
    labels: list[str] = field(default_factory=list)  # the normalized values of the labels column that refer to it
    terms: list[str] = field(default_factory=list)
    language: str = ""
    alias: int | None = None  # the public id of a topic from format 1, which numbered topics separately
    revision: int = 0  # the result's version at which its `NodeState` last changed

    @property
    def name(self) -> str:
        return self.user_name or self.generated_name

    @property
    def description(self) -> str:
        return self.user_description or self.generated_description

    @property
    def public_id(self) -> int:
        return self.id if self.alias is None else self.alias

    @property
    def from_taxonomy_file(self) -> bool:
        return bool(self.source_path)

    @property
    def is_merged(self) -> bool:
        return self.merged_into != NO_NODE

    @property
    def state(self) -> NodeState:
        return NodeState(self.revision, self.name, self.description, self.code, self.parent)

    def rename(self, name: str) -> None:
        """Set the user's name. The generated description belongs to the old name, so it is replaced."""
        name = validate_name(name)
        if normalize_name(name) != normalize_name(self.name):
            self.generated_description = f"Covers {name}." if self.language == "english" else name
        self.user_name = name


@dataclass
class Tree:
    """Nodes by id. No id is issued twice. `former_states` has the earlier states of each id, the oldest first."""

    nodes: dict[int, Node] = field(default_factory=dict)
    next_id: int = 0
    former_states: dict[int, list[NodeState]] = field(default_factory=dict)

    def __getitem__(self, node_id: int) -> Node:
        return self.nodes[node_id]

    def copy(self) -> Self:
        nodes = {node.id: Node(**vars(node)) for node in self.nodes.values()}
        return replace(self, nodes=nodes, former_states=dict(self.former_states))

    def add_node(self, parent: int = NO_NODE, **attributes: Any) -> Node:
        node = self.nodes[self.next_id] = Node(self.next_id, parent, **attributes)
        self.next_id += 1
        return node

    def add_user_node(self, name: str, parent: int) -> Node:
        self.check_name_is_free(name, parent)
        return self.add_node(parent, user_name=validate_name(name), is_manual=True)

    def resolve(self, node_id: int) -> int:
        """Return the id of the node, or of the node that it was merged into."""
        while node_id != NO_NODE and self[node_id].is_merged:
            node_id = self[node_id].merged_into
        return node_id

    def get_path(self, node_id: int) -> list[int]:
        """Return the ids from the node's subject down to the node, with merges resolved."""
        node_id = self.resolve(node_id)
        return [] if node_id == NO_NODE else [*self.get_path(self[node_id].parent), node_id]

    def format_path(self, node_id: int) -> str:
        return " > ".join(self[ancestor].name for ancestor in self.get_path(node_id))

    def get_original_subject(self, node_id: int) -> int:
        """Return the subject that contains the node, as it was before subjects were merged."""
        if node_id == NO_NODE or (self[node_id].parent == NO_NODE and len(self.get_path(node_id)) == 1):
            return node_id
        node = self[node_id]
        return self.get_original_subject(node.merged_into if node.is_merged else node.parent)

    def is_in_merged_topic(self, node_id: int) -> bool:
        """Return whether the node is, or descends from, a node below the top level that was merged into another."""
        if node_id == NO_NODE or self[node_id].parent == NO_NODE:
            return False
        return self[node_id].is_merged or self.is_in_merged_topic(self[node_id].parent)

    def get_live_nodes(self) -> list[Node]:
        """Return the nodes that are not merged into others."""
        return [node for node in self.nodes.values() if not node.is_merged]

    def get_children(self, node_id: int) -> list[Node]:
        node_id = self.resolve(node_id)
        return [node for node in self.get_live_nodes() if self.resolve(node.parent) == node_id]

    def get_curated_ids(self) -> set[int]:
        """Return the nodes that a user named, created, moved or merged."""
        curated = (node for node in self.nodes.values() if node.user_name or node.is_manual or node.is_merged)
        return {self.resolve(node.id) for node in curated}

    def get_taxonomy_file_ids(self) -> set[int]:
        return {node.id for node in self.nodes.values() if node.from_taxonomy_file}

    def get_depth(self) -> int:
        """Return the number of levels, which is at least two."""
        return max([2, *(len(self.get_path(node_id)) for node_id in self.nodes)])

    def get_paths(self, node_ids: ArrayLike) -> np.ndarray:
        """Return the nodes' paths, shape (n_ids, depth), padded with NO_NODE."""
        depth = self.get_depth()
        padding = [NO_NODE] * depth
        return map_unique(lambda node_id: (self.get_path(node_id) + padding)[:depth], node_ids).reshape(-1, depth)

    def get_subjects(self, node_ids: ArrayLike) -> np.ndarray:
        """Return the subject of each node, or NO_NODE, shape (n_ids,)."""
        return map_unique(lambda node_id: [*self.get_path(node_id), NO_NODE][0], node_ids)

    def get_original_subjects(self, node_ids: ArrayLike) -> np.ndarray:
        return map_unique(self.get_original_subject, node_ids)

    def count_subjects(self, node_ids: ArrayLike) -> int:
        return len(np.setdiff1d(self.get_subjects(node_ids), NO_NODE))

    def is_within(self, node_ids: ArrayLike, ancestor_ids: ArrayLike) -> np.ndarray:
        """Return whether each node is, or descends from, the corresponding ancestor, which may be a scalar."""
        ancestors = map_unique(self.resolve, np.atleast_1d(ancestor_ids))
        return (self.get_paths(node_ids) == ancestors[:, None]).any(axis=1) & (ancestors != NO_NODE)

    def match_nodes(self, reference: str, match_ids: bool = True) -> list[Node]:
        """Return the nodes with this id, or else this name, code or path. Subjects take precedence over topics."""
        key, nodes = normalize_name(reference), self.get_live_nodes()
        path_keys = [normalize_name(name) for name in split_path(reference)]

        def has_path(node: Node) -> bool:
            path = self.get_path(node.id)[-len(path_keys) :]
            return [normalize_name(self[ancestor].name) for ancestor in path] == path_keys

        matches = (
            [node for node in nodes if match_ids and str(node.public_id) == key]
            or [node for node in nodes if normalize_name(node.name) == key]
            or [node for node in nodes if node.code and normalize_name(node.code) == key]
            or list(filter(has_path, nodes))
        )
        return [node for node in matches if node.parent == NO_NODE] or matches

    def find_node(self, reference: str | int) -> Node:
        """Return the one node that an id, a name, a code or a path such as "Maths > Algebra" refers to."""
        if not isinstance(reference, str) and reference in self.nodes:
            return self[self.resolve(reference)]
        matches = self.match_nodes(str(reference))
        if not matches:
            subjects = "; ".join(f"{node.id} {node.name}" for node in self.get_children(NO_NODE)[:MAX_SUGGESTED_NODES])
            raise InputError(f"There is no subject or topic {reference!r}. The subjects are: {subjects}.")
        if len(matches) > 1:
            paths = "; ".join(self.format_path(node.id) for node in matches[:MAX_SUGGESTED_NODES])
            raise InputError(f"Several topics are named {reference!r}. Give an id, or one of: {paths}.")
        return matches[0]

    def find_children_named(self, name: str, parent: int, excluded_id: int = NO_NODE) -> list[Node]:
        key = normalize_name(name)
        children = self.get_children(parent)
        return [node for node in children if node.id != excluded_id and normalize_name(node.name) == key]

    def check_name_is_free(self, name: str, parent: int, excluded_id: int = NO_NODE) -> None:
        if siblings := self.find_children_named(name, parent, excluded_id):
            path = self.format_path(siblings[0].id)
            raise InputError(f"The node {path!r} exists already. Choose another name, or use that node.")


def split_path(path: str) -> list[str]:
    """Return the names in a path such as "Java > List<String>", where a ">" that closes a "<" is no separator."""
    names = [""]
    for character in path:
        if character == ">" and names[-1].count("<") <= names[-1].count(">"):
            names.append("")
        else:
            names[-1] += character
    return [name.strip() for name in names]


def validate_name(name: str) -> str:
    """Return a node name with its white space normalized."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(category(character) in ("Cc", "Cs") for character in name):
        raise InputError(f"A name must be 1 to {MAX_NAME_LENGTH} characters of plain text.")
    return name


def map_unique(function: Callable[[int], Any], node_ids: ArrayLike, dtype: type = np.int32) -> np.ndarray:
    """Apply a function to each id, calling it once for each distinct id."""
    codes, unique_ids = pd.factorize(np.asarray(node_ids))
    return np.array([function(node_id) for node_id in unique_ids.tolist()], dtype)[codes]
