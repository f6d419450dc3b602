"""The derived files at the top of a result directory, which users open and may edit.

A record of their hashes tells an edited file from one that can be replaced. During an update it lists the old and
the new hashes, so a killed process leaves only files that the next update recognizes.
"""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path

from filelock import FileLock

from ..common import InputError
from ._files import FileSource, hash_file, list_files, remove_empty_directories, sync_paths, write_files, write_json


@dataclass
class Record:
    revision: str = ""  # of the generation that the files show; empty during an update
    hashes: dict[str, list[str]] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)  # the stored file that each plain copy is of


class WorkingCopy:
    """The files in `path`. `notes` collects messages for the user. Updates need `lock`, but not the store's lock."""

    def __init__(self, path: Path, state_directory: Path, notes: list[str]) -> None:
        self.path, self.notes, self._state = path, notes, state_directory
        self._record_path, self._staging = state_directory / "working-copy.json", state_directory / "staging"

    def lock(self) -> FileLock:
        return FileLock(self._state / "staging.lock")

    def is_current(self, revision: str) -> bool:
        if not self._record_path.exists():
            return revision.isdecimal()  # formats 1 and 2 kept no record, and never deferred an update
        record = self._read_record()
        return record.revision == revision and all((self.path / name).exists() for name in record.hashes)

    @contextmanager
    def update(self, revision: str, sources: Mapping[str, FileSource]) -> Iterator[None]:
        """Stage the files, and install them if the block succeeds. Only renames follow the block."""
        old = self._read_record()
        for name in sources.keys() - old.hashes.keys():
            if obstacle := self._find_obstacle(name):
                raise InputError(f"{obstacle} is not microclust's, and would be replaced. Move it, or change --out.")
        origins = {name: str(path.relative_to(self._state)) for name, path in sources.items() if isinstance(path, Path)}
        kept = {name for name in origins if old.origins.get(name) == origins[name] and (self.path / name).is_file()}
        names = sorted((sources.keys() | old.hashes.keys()) - kept)
        shutil.rmtree(self._staging, ignore_errors=True)
        try:
            with ThreadPoolExecutor(2) as pool:
                write_files(self._staging, {name: source for name, source in sources.items() if name not in kept})
                staged = dict(zip(names, pool.map(lambda name: hash_file(self._staging / name), names), strict=True))
                existing = dict(zip(names, pool.map(lambda name: hash_file(self.path / name), names), strict=True))
            replaced = [name for name in names if staged[name] != existing[name]]
            for name in filter(existing.get, replaced):
                self._prepare_replacement(name, sources.get(name))
            hashes = {name: old.hashes[name] if name in kept else [staged[name]] for name in sources}
            both = {name: old.hashes.get(name, []) + hashes.get(name, []) for name in hashes | old.hashes}
            write_json(self._record_path, asdict(Record(hashes=both)))
            write_json(self._staging / self._record_path.name, asdict(Record(revision, hashes, origins)))
            yield
            for name in replaced:
                if existing[name] not in old.hashes.get(name, []) and (obstacle := self._find_obstacle(name)):
                    self._back_up(obstacle)
                self._install_file(name)
            sync_paths(*filter(Path.exists, {(self.path / name).parent for name in replaced}))
            (self._staging / self._record_path.name).replace(self._record_path)
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)

    def _read_record(self) -> Record:
        if self._record_path.exists():
            return Record(**json.loads(self._record_path.read_bytes()))
        record = Record()  # formats 1 and 2 kept every derived file in each numbered generation
        for directory in self._state.glob("generations/*"):
            for name, path in list_files(directory).items() if directory.name.isdecimal() else ():
                record.hashes.setdefault(name, []).append(hash_file(path))
        return record

    def _find_obstacle(self, name: str) -> Path | None:
        """Return the existing path that occupies the relative path `name` or one of its parent directories."""
        parents = (self.path / parent for parent in Path(name).parents if not (self.path / parent).is_dir())
        return next(filter(os.path.lexists, [self.path / name, *parents]), None)

    def _prepare_replacement(self, name: str, source: FileSource | None) -> None:
        path = self.path / name
        path.replace(path)  # fails on Windows if a program such as Excel has the file open
        for target in (self._staging / name, source):
            if isinstance(target, Path) and target.exists():
                shutil.copymode(path, target)

    def _install_file(self, name: str) -> None:
        path = self.path / name
        if (self._staging / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            (self._staging / name).replace(path)
        else:
            path.unlink(missing_ok=True)
            remove_empty_directories(*(self.path / parent for parent in Path(name).parents[:-1]))

    def _back_up(self, edited: Path) -> None:
        candidates = (edited.with_stem(f"{edited.stem}.edited-{number}") for number in count(1))
        backup = edited.rename(next(path for path in candidates if not os.path.lexists(path)))
        hint = " `microclust apply` imports its corrections." if backup.suffix == ".csv" else ""
        self.notes.append(f"{edited.name} had been edited, so your version is kept as {backup}.{hint}")
