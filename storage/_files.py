"""Durable file operations."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

WRITER_THREAD_COUNT = 3

#: An existing file, or a function that writes the file at a path.
type FileSource = Path | Callable[[Path], object]


def list_files(directory: Path) -> dict[str, Path]:
    """Return all files below a directory, by their relative POSIX paths."""
    return {path.relative_to(directory).as_posix(): path for path in directory.rglob("*") if path.is_file()}


def sync_paths(*paths: Path) -> None:
    """Flush files and directories to disk. Windows cannot open a directory, and flushes only writable files."""
    for path in paths:
        if os.name == "posix" or path.is_file():
            descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def remove_empty_directories(*directories: Path) -> None:
    for directory in directories:
        with suppress(OSError):
            directory.rmdir()


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path`, and takes its permissions, when the block succeeds."""
    with TemporaryDirectory(prefix=".microclust-", dir=path.parent) as directory:
        draft = Path(directory, path.name)
        yield draft
        with suppress(OSError):  # `path` may not exist, and some file systems reject chmod
            shutil.copymode(path, draft)
        draft.replace(path)


def write_files(directory: Path, sources: Mapping[str, FileSource]) -> None:
    """Write or copy each file concurrently, and flush it. Arrow releases the GIL while it encodes a table."""

    def write_file(name: str) -> None:
        path, source = directory / name, sources[name]
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, Path):
            shutil.copyfile(source, path)
        else:
            source(path)
        sync_paths(path)

    with ThreadPoolExecutor(WRITER_THREAD_COUNT) as pool:
        list(pool.map(write_file, sources))


def hash_file(path: Path) -> str:
    """Return the SHA-256 of a file, or "" if the path is not a file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_json(path: Path, content: Any) -> None:
    """Replace a JSON file atomically and durably."""
    draft = path.with_suffix(".new")
    draft.write_text(json.dumps(content), "utf-8")
    sync_paths(draft)
    draft.replace(path)
    sync_paths(path.parent)
