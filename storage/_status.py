"""status.json: the outcome of the last attempted run."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import storage
from ..common import InputError
from ._files import replace_atomically
from ._store import STATE_DIRECTORY, ResultStore

STATUS_FILE = "status.json"


def write_status(store: ResultStore, status: dict[str, Any]) -> None:
    """Set `status["result"]` from the current generation, and write the file. Other programs' files are left alone."""
    path = store.path / STATUS_FILE
    if path.exists() and path.stat().st_size and not {"status", "time", "result"} <= set(json.loads(path.read_bytes())):
        return
    with suppress(InputError):  # a damaged result is reported without its summary
        if paths := store.get_paths():
            summary = storage.read_summary(paths)  # a lazy export, so that the scheduler does not load pandas
            status["result"] = {name: summary[name] for name in ("time", "units", "subjects", "changes")}
        elif any(file.name not in (STATUS_FILE, STATE_DIRECTORY) for file in store.path.iterdir()):
            return
    content = json.dumps(status, indent=2, ensure_ascii=False).encode()
    try:
        with replace_atomically(path) as draft:
            draft.write_bytes(content)
    except OSError:
        _overwrite_in_place(path, content)


def _overwrite_in_place(path: Path, content: bytes) -> None:
    """Reuse the file's blocks, which needs no free space. If that fails too, delete the outdated status."""
    try:
        with path.open("r+b") as file:
            file.write(content)
            file.truncate()
    except OSError:
        path.unlink()
