"""Editing a result directory: lock, check the base version, apply, diff, commit."""

from pathlib import Path

from .. import taxonomy
from ..common import InputError
from ..flows import Options
from ..storage import LOCK_TIMEOUT_SECONDS, ResultStore, Snapshot, compute_statistics
from ..taxonomy import JournalEntry, Result
from ._edit import Edit, EditContext
from ._transaction import Request, Transaction

NO_REQUEST = Request()


class ResultEditor:
    """Each committed edit is a new generation, and is durable when its method returns.

    With `defer_files`, an edit neither updates the working copy, which `refresh_files` does, nor waits for the lock.
    """

    def __init__(self, directory: Path, defer_files: bool = False) -> None:
        self.store, self.defer_files = ResultStore(directory), defer_files
        self._lock_timeout = 0 if defer_files else LOCK_TIMEOUT_SECONDS
        self._snapshot: Snapshot | None = None

    def get_snapshot(self) -> Snapshot:
        """Return the current generation, which is reloaded if another process has changed the directory."""
        snapshot = self._snapshot
        if not snapshot or snapshot.revision != self.store.get_revision():
            snapshot = self._snapshot = Snapshot.read(self.store).reuse_catalog(snapshot)
        return snapshot

    def preview(self, edit: Edit) -> Transaction:
        """Apply an edit to the current generation, without committing it."""
        snapshot = self.get_snapshot()
        options = Options.from_stored(snapshot.summary["settings"])
        context = EditContext(lambda: snapshot.texts, options, snapshot.summary["columns"], self._load_previous)
        return Transaction.prepare(edit, snapshot.result, context)

    def execute(self, edit: Edit, request: Request = NO_REQUEST, accept: bool = False) -> JournalEntry | None:
        """Apply an edit to the current generation, and commit it. Return None if it changes nothing."""
        with self.store.lock(self._lock_timeout):
            return self._find_entry(request) or self.commit(self.preview(edit), request, accept)

    def commit(
        self, transaction: Transaction, request: Request = NO_REQUEST, accept: bool = False
    ) -> JournalEntry | None:
        """Commit a preview, exactly as it is. `accept` overrides the guards."""
        with self.store.lock(self._lock_timeout):
            if entry := self._find_entry(request):
                return entry
            snapshot, changes = self.get_snapshot(), transaction.changes
            if snapshot.result.version != transaction.before.version:
                raise InputError("The result has changed since the preview. Preview the edit again.")
            if not (result := transaction.finish(request, accept)):
                return None
            scores = None if (changes["change"] == "moved").any() else snapshot.summary["scores"]
            summary = snapshot.summary | {"command": transaction.edit.command, "notes": []}
            summary |= compute_statistics(result, changes, scores)
            self._snapshot = snapshot.commit_edit(result, summary, changes, self.defer_files)
            return result.journal.entries[-1]

    def undo(self) -> Snapshot:
        """Discard the last run or edit, and return the discarded generation. Its ids and names stay known."""
        with self.store.lock(self._lock_timeout):
            undone = self.get_snapshot()
            previous = Snapshot.read(self.store, steps_back=1).reuse_catalog(undone)
            result = taxonomy.create_next_version(undone.result, previous.result)
            changes = previous.read_changes()
            self._snapshot = previous.commit_edit(result, previous.summary, changes, self.defer_files, replaced_count=2)
            return undone

    def refresh_files(self) -> None:
        """Bring the working copy up to date. Other threads may edit meanwhile."""
        self.get_snapshot().refresh_files()

    def _find_entry(self, request: Request) -> JournalEntry | None:
        entries = self.get_snapshot().result.journal.entries if request.request_id else []
        return next((entry for entry in entries if entry.request_id == request.request_id), None)

    def _load_previous(self) -> Result | None:
        """Return the result of the previous generation, if exactly one edit separates it from the current one."""
        if len(self.store.read_manifests()) < 2 or self.get_snapshot().summary["command"] == "save":
            return None
        return Snapshot.read(self.store, steps_back=1).result
