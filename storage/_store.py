"""A result directory that changes atomically.

    DIR/units.csv ...                      the working copy, derived from the current generation
    DIR/.microclust/pointer.json           a manifest for each kept generation
    DIR/.microclust/generations/REVISION/  the immutable files that a generation added; later ones share them

Everything that needs disk space happens before the pointer is replaced.
"""

import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ..common import InputError, LockedError, is_url
from ._files import FileSource, remove_empty_directories, sync_paths, write_files, write_json
from ._pointer import Manifest, encode_pointer, read_manifests
from ._working_copy import WorkingCopy

STATE_DIRECTORY = ".microclust"
TABLE_FILE = "units.parquet"
MAX_GENERATIONS = 100
MAX_STORED_TABLES = 5  # each run stores one
LOCK_TIMEOUT_SECONDS = 5.0

#: Returns the sources of the working copy, given the paths of a generation's stored files.
type FileDeriver = Callable[[dict[str, Path]], Mapping[str, FileSource]]


class ResultStore:
    """Reading needs no lock; `commit` does. `notes` collects messages for the user."""

    def __init__(self, path: str | Path) -> None:
        if is_url(path):
            raise InputError("A result directory must be a local path, not a URL.")
        self.path, self.notes = Path(path), list[str]()
        self._state = self.path / STATE_DIRECTORY
        self._pointer_path = self._state / "pointer.json"
        self._working_copy = WorkingCopy(self.path, self._state, self.notes)
        self._is_locked = False

    def read_manifests(self) -> list[Manifest]:
        """Return the kept generations, the current one last."""
        return read_manifests(self._pointer_path)

    def get_revision(self) -> str:
        """Return the identifier of the current generation, or "" if nothing is published."""
        return "".join(manifest.revision for manifest in self.read_manifests()[-1:])

    def get_paths(self, manifest: Manifest | None = None) -> dict[str, Path]:
        """Return the stored files of a generation by name: by default those of the current one, if there is one."""
        manifests = [manifest] if manifest else self.read_manifests()[-1:]
        return {name: self._state / path for manifest in manifests for name, path in manifest.files.items()}

    @contextmanager
    def lock(self, timeout: float = LOCK_TIMEOUT_SECONDS) -> Iterator[None]:
        """Exclude other processes; it is reentrant. If nothing is published in a new directory, it is removed again."""
        if self._is_locked:
            yield
            return
        with self._wrap_disk_errors():
            new_directories = [path for path in (self._state, *self._state.parents) if not path.exists()]
            lock = self._acquire_lock(timeout)
        self._is_locked = True
        try:
            yield
        finally:
            self._is_locked = False
            if new_directories and not self._pointer_path.exists():
                shutil.rmtree(self._state, ignore_errors=True)
                remove_empty_directories(*new_directories)
            lock.release()

    def commit(self, sources: Mapping[str, FileSource], derive: FileDeriver | None, replaced_count: int = 0) -> str:
        """Publish a generation in place of the last `replaced_count` ones, and return its revision.

        A source that is a path must be a stored file, and is shared. Without `derive`, the working copy is outdated
        until `refresh_working_copy` is called.
        """
        if not self._is_locked:
            raise RuntimeError("A ResultStore can change only inside `with store.lock():`.")
        manifests, revision = self.read_manifests(), f"r{secrets.token_hex(6)}"
        directory = self._state / "generations" / revision
        paths = {name: source if isinstance(source, Path) else directory / name for name, source in sources.items()}
        manifest = Manifest(revision, {name: path.relative_to(self._state).as_posix() for name, path in paths.items()})
        kept = _select_kept([*manifests[: len(manifests) - replaced_count], manifest])
        with self._wrap_disk_errors(), ExitStack() as stack:
            stack.callback(self._delete_unreferenced, manifests, directory)
            if derive:
                stack.enter_context(self._working_copy.lock())
            directory.mkdir(parents=True)
            write_files(directory, {name: source for name, source in sources.items() if callable(source)})
            sync_paths(*filter(Path.is_dir, directory.iterdir()), directory, directory.parent)
            if derive:
                stack.enter_context(self._working_copy.update(revision, derive(paths)))
            write_json(self._pointer_path, encode_pointer(kept))
        return revision

    def refresh_working_copy(self, revision: str, derive: FileDeriver) -> None:
        """Update outdated or deleted files, unless the store has moved on from `revision`. This needs no lock."""
        with self._wrap_disk_errors(), self._working_copy.lock():
            manifest = self.read_manifests()[-1]
            if manifest.revision == revision and not self._working_copy.is_current(revision):
                with self._working_copy.update(revision, derive(self.get_paths(manifest))):
                    pass

    def _acquire_lock(self, timeout: float) -> BaseFileLock:
        lock = FileLock(self._state / "lock")
        while True:
            self._state.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=timeout)
                return lock
            except Timeout:
                raise LockedError(f"Another run has locked {self.path}. Try again when it has finished.") from None
            except FileNotFoundError:  # the holder was a first run that failed and removed the directory
                continue

    @contextmanager
    def _wrap_disk_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"Cannot write to {self.path}: {error}. Nothing that was published is lost."
            if isinstance(error, PermissionError):
                message += " If a program such as Excel has one of its files open, close the file and try again."
            raise InputError(message) from error

    def _delete_unreferenced(self, old_manifests: list[Manifest], draft: Path) -> None:
        """Delete the files of dropped generations, and those that a failed or killed commit left."""
        used = {path for manifest in self.read_manifests() for path in manifest.files.values()}
        for path in {path for manifest in old_manifests for path in manifest.files.values()} - used:
            with suppress(OSError):  # on Windows, a reader may have it open
                (self._state / path).unlink()
        used_directories = {tuple(path.split("/")[:2]) for path in used}
        # Without a pointer, other directories may be a result whose pointer was deleted by accident.
        directories = [*self._state.glob("generations/*"), *self._state.glob("steps/*")] if used else [draft]
        for directory in (*directories, self._state / "copies"):
            if (directory.parent.name, directory.name) not in used_directories:
                shutil.rmtree(directory, ignore_errors=True)


def _select_kept(manifests: list[Manifest]) -> list[Manifest]:
    manifests = manifests[-MAX_GENERATIONS:]
    tables = list(dict.fromkeys(manifest.files.get(TABLE_FILE) for manifest in manifests))[-MAX_STORED_TABLES:]
    return [manifest for manifest in manifests if manifest.files.get(TABLE_FILE) in tables]
