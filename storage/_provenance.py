"""The record of a result's identity, of the files that it was read from, and of the files that it exported."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum, auto
from hashlib import file_digest
from pathlib import Path
from uuid import uuid4

from ._store import STATE_DIRECTORY

PROVENANCE_FILE = "provenance.jsonl"
OUTPUT_SUFFIXES = (".csv", ".json", ".parquet", ".xlsx")  # no command can replace a file of another type


class RecordKind(StrEnum):
    OWNER_ID = auto()
    INPUT_PATH = auto()
    EXPORT_PATH = auto()
    EXPORT_HASH = auto()
    COMPLETE = auto()  # the log dates from the result's first run, so there is no export that it lacks


class Provenance:
    """An append-only log, so concurrent processes need no lock. A read-only result directory records nothing."""

    def __init__(self, directory: Path) -> None:
        self._path = directory / STATE_DIRECTORY / PROVENANCE_FILE

    def read_owner_id(self) -> str:
        """Return the result's unique id, or "" if it has none. If several processes created one, the first wins."""
        return next(iter(self._read_values(RecordKind.OWNER_ID)), "")

    def ensure_owner_id(self) -> str:
        if not self.read_owner_id():
            self._append_values(RecordKind.OWNER_ID, [uuid4().hex])
        return self.read_owner_id()

    def record_run(self, input_files: Iterable[Path], is_first_run: bool) -> None:
        self.ensure_owner_id()
        paths = (str(path.absolute()) for path in input_files if path.resolve().suffix.lower() in OUTPUT_SUFFIXES)
        self._append_values(RecordKind.INPUT_PATH, paths)
        if is_first_run:
            self._append_values(RecordKind.COMPLETE, [""])

    def list_inputs(self) -> list[Path]:
        """Return the input files of all recorded runs that still exist."""
        return [Path(path) for path in self._read_values(RecordKind.INPUT_PATH) if Path(path).is_file()]

    def record_export(self, path: Path, draft: Path) -> None:
        """Call this before `draft` replaces `path`. Earlier hashes stay valid, so a crash in between is harmless."""
        self._append_values(RecordKind.EXPORT_HASH, [_hash_file(draft)])
        self._append_values(RecordKind.EXPORT_PATH, [str(path.resolve())])

    def has_exported_content(self, path: Path) -> bool:
        return _hash_file(path) in self._read_values(RecordKind.EXPORT_HASH)

    def has_exported_to(self, path: Path) -> bool:
        return str(path.resolve()) in self._read_values(RecordKind.EXPORT_PATH)

    def is_complete(self) -> bool:
        """Return whether every export of the result is recorded."""
        return bool(self._read_values(RecordKind.COMPLETE)) and os.access(self._path, os.W_OK)

    def _read_values(self, kind: RecordKind) -> list[str]:
        records = []
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError):  # a full disk may have truncated the line
                    records.append(json.loads(line))
        return [value for record_kind, value in records if record_kind == kind]

    def _append_values(self, kind: RecordKind, values: Iterable[str]) -> None:
        new_values = sorted(set(values).difference(self._read_values(kind)))
        if new_values and os.access(self._path if self._path.exists() else self._path.parent, os.W_OK):
            with self._path.open("ab") as file:
                file.write("".join(f"\n{json.dumps([kind, value])}" for value in new_values).encode())
                file.flush()
                os.fsync(file.fileno())


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
