"""The request bodies of the review page, and their translation into edits."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from .. import editing
from ..taxonomy import NO_NODE

type Integer = Annotated[int, Field(ge=NO_NODE, lt=2**63)]


class EditFields(BaseModel, extra="forbid"):
    """An edit. It refers to units by key and to nodes by id, so it stays valid after a run."""

    type: Literal["rename", "merge", "split", "delete", "move", "answer", "clear", "revert", "learn", "slugs"]
    node: Integer = NO_NODE  # the edited node, or the target of a move or a merge
    name: str = ""  # the node's new name, or the name of a new child that becomes the target
    nodes: list[Integer] = []
    keys: list[Integer] = []
    into: Integer | list[str] = 2
    version: Integer = 0  # of the journal entry to revert

    def create_edit(self) -> editing.Edit:
        match self.type:
            case "rename":
                return editing.RenameNode(self.node, self.name)
            case "merge":
                return editing.MergeNodes([self.node, *self.nodes])
            case "split":
                return editing.SplitNode(self.node, self.into)
            case "delete":
                return editing.DeleteNode(self.node)
            case "clear":
                return editing.ClearDecisions(self.keys)
            case "revert":
                return editing.RevertEdit(self.version)
            case "learn":
                return editing.LearnFromDecisions()
            case "slugs":
                return editing.RegenerateSlugs()
        edit_class = editing.LabelUnits if self.type == "answer" else editing.MoveIntoNode
        target = editing.NewNode(self.name, self.node) if self.name else self.node
        return edit_class(target, nodes=self.nodes, unit_keys=self.keys)


class Command(BaseModel):
    """An edit with its idempotency key, its client, and the version of the result that the user saw."""

    edit: EditFields
    request_id: str = Field(min_length=1)
    client_id: str = Field(min_length=1)
    base_version: Integer
    is_previewed: bool = False  # commit the transaction that was previewed under `request_id`

    def create_request(self) -> editing.Request:
        return editing.Request(self.request_id, self.client_id, self.base_version)
