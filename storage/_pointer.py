"""pointer.json: the manifests of the generations that a result directory keeps."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..common import InputError
from ._files import list_files

FORMAT_VERSION = 3

_parse_json = lru_cache(maxsize=1)(json.loads)  # one edit reads the pointer several times


@dataclass(frozen=True)
class Manifest:
    """One generation. `files` maps each file's name to its immutable copy, relative to the state directory."""

    revision: str
    files: dict[str, str]
    min_next_id: int = 0  # formats 1 and 2 kept the ids of undone nodes reserved outside the model


def read_manifests(path: Path) -> list[Manifest]:
    """Return the kept generations, the current one last."""
    try:
        content = _parse_json(path.read_bytes())
        if "format" not in content:
            return _convert_legacy_pointer(content, path.parent)
        if content["format"] > FORMAT_VERSION:
            raise ValueError(f"it has format version {content['format']}; upgrade microclust")
        return [Manifest(**record) for record in content["generations"]]
    except (OSError, ValueError, LookupError, TypeError) as error:
        if not path.exists():
            return []
        raise InputError(f"Cannot read {path.parent} ({error}). Restore it, or use another directory.") from error


def encode_pointer(manifests: list[Manifest]) -> dict[str, Any]:
    return {"format": FORMAT_VERSION, "generations": list(map(vars, manifests))}


def _convert_legacy_pointer(content: dict[str, Any], state_directory: Path) -> list[Manifest]:
    """Formats 1 and 2 stored a generation as a whole directory, or as the files that differ from the next one.

    Such a step has a reverse patch of the assignments, which gets a name that sorts after the next step's patch.
    """
    manifests, files = [], dict[str, Path]()
    for index, number in enumerate(reversed(content["kept"])):
        if index and (step := state_directory / "steps" / str(number)).exists():
            files = {name: path for name, path in files.items() if name != "changes.csv"} | list_files(step)
            files[f"model/places-{index:03}.parquet"] = files.pop("model/places.parquet")
        elif not (files := list_files(state_directory / "generations" / str(number))) and not index:
            raise FileNotFoundError(f"generation {number} is missing")
        paths = {name: path.relative_to(state_directory).as_posix() for name, path in files.items()}
        manifests.append(Manifest(str(number), paths, sum(content.get("memo", {}).values())))
    return manifests[::-1]
