"""The base class of the edit commands."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from ..flows import Options
from ..taxonomy import Result

type NodeReference = str | int  # an id, a unique name, or a path such as "Maths > Algebra"
MOVE_KINDS = ("moved", "topic changed")  # values of `change` in changes.csv


@dataclass(frozen=True)
class EditContext:
    """What an edit may need besides the result. Most edits need no text, so it is loaded on demand."""

    load_texts: Callable[[], pd.DataFrame]
    options: Options
    column_roles: dict[str, list[str]]
    load_previous: Callable[[], Result | None] = lambda: None  # the result before the last edit, if it is kept


class Edit(ABC):
    """A change that a user requests. To add one, subclass this, and create it in cli/, web/ and estimator/."""

    command: str  # recorded in run.json
    summarized_moves: ClassVar[tuple[str, ...]] = MOVE_KINDS  # the others are implied by the edit
    is_guarded: ClassVar[bool] = False  # it can change more than it names, so it is held if it changes too much

    @abstractmethod
    def apply(self, draft: Result, context: EditContext) -> Result:
        """Return the edited result, with the units that need a prediction marked pending. `draft.tree` is mutable.

        The result's `notes` tell the user which parts of the request were not applied.
        """

    def get_reverted_version(self) -> int | None:
        return None

    def format_headline(self, result: Result, changes: pd.DataFrame) -> str:
        """Return a sentence to precede the list of changes, or ""."""
        return ""
