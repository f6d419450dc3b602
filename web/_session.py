"""The server's state: the editor, the previews that await acceptance, and the search index."""

from pathlib import Path
from threading import Lock

import numpy as np
import pandas as pd

from .. import taxonomy
from ..common import InputError
from ..editing import ResultEditor, Transaction
from ..reporting import SearchIndex
from ..storage import Snapshot
from ..taxonomy import JournalEntry
from ._commands import Command
from ._file_refresher import FileRefresher

MAX_PRELOADED_UNITS = 50_000
MAX_PREVIEW_COUNT = 4
INDEXED_FIELD_LENGTH = 2000  # characters


class ReviewSession:
    """Requests run in threads, and other processes may change the directory at any time.

    Snapshots are immutable, so reading takes no lock and never delays a commit.
    """

    def __init__(self, directory: Path) -> None:
        self.editor = ResultEditor(directory, defer_files=True)
        self.editor.get_snapshot()  # raises if there is no result
        self.file_refresher = FileRefresher(self.editor)
        self._command_lock, self._index_lock = Lock(), Lock()
        self._previews: dict[str, Transaction] = {}  # by request id, the oldest first
        self._search: tuple[pd.DataFrame, SearchIndex] | None = None  # with the texts that it indexes

    def preload(self) -> None:
        """Load what the first search and the first edit need, unless that would delay the page."""
        snapshot = self.editor.get_snapshot()
        if len(snapshot.result.units) <= MAX_PRELOADED_UNITS:
            self.search_units(snapshot, "")
            taxonomy.find_neighbour_rows(snapshot.result, snapshot.texts, 0, 1)

    def search_units(self, snapshot: Snapshot, query: str) -> np.ndarray:
        """Return the rows of the units that match `query`, the best first."""
        with self._index_lock:
            if not self._search or self._search[0] is not snapshot.texts:
                units, texts = snapshot.result.units, snapshot.texts
                fields = [texts[name].str[:INDEXED_FIELD_LENGTH] for name in ("description", "transcript")]
                bodies = fields[0] + " " + fields[1] + " " + units["course"] + " " + units["link"] + " " + units["id"]
                self._search = texts, SearchIndex(units["title"], bodies)
            index = self._search[1]
        return index.find_rows(query)

    def create_preview(self, command: Command) -> Transaction:
        transaction = self.editor.preview(command.edit.create_edit())
        with self._command_lock:
            previews = [*self._previews.items(), (command.request_id, transaction)]
            self._previews = dict(previews[-MAX_PREVIEW_COUNT:])
        return transaction

    def get_preview(self, request_id: str) -> Transaction:
        if not (transaction := self._previews.get(request_id)):
            raise InputError("The preview has expired. Preview the edit again.")
        return transaction

    def execute_command(self, command: Command) -> JournalEntry | None:
        """Commit a command at most once. A preview has shown any reasons to hold it, so it is accepted."""
        with self._command_lock:
            if command.is_previewed:
                entry = self.editor.commit(self.get_preview(command.request_id), command.create_request(), accept=True)
            else:
                entry = self.editor.execute(command.edit.create_edit(), command.create_request())
        self.file_refresher.request_refresh()
        return entry

    def take_notes(self) -> list[str]:
        """Remove and return the store's messages for the user."""
        notes = self.editor.store.notes.copy()
        del self.editor.store.notes[: len(notes)]
        return notes
