"""Expansion of input paths and URLs to sources."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path

from ...common import InputError, format_examples, is_url, redact_secrets, store_secret
from ._file_names import split_file_name
from ._io import get_suffix, wrap_read_errors
from ._registry import FORMATS, load_function
from ._source import ReadContext, Source

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

MOODLE_MARKER = "moodle_backup.xml"
MOODLE_MESSAGE = "is a Moodle backup, which is not supported. Export an IMS Common Cartridge (.imscc) or a CSV file."
_SUFFIX_FORMATS = {suffix: name for name, spec in FORMATS.items() for suffix in spec.suffixes.split()}
_MARKER_FORMATS = {spec.marker_file: name for name, spec in FORMATS.items() if spec.marker_file}


def _detect_format(path: Path) -> str:
    suffix = get_suffix(path)
    if (path / MOODLE_MARKER).is_file() or (suffix == ".mbz" and path.is_file()):
        raise InputError(f"{path} {MOODLE_MESSAGE}")
    if not path.is_file():
        return next((name for marker, name in _MARKER_FORMATS.items() if (path / marker).is_file()), "")
    for name, spec in FORMATS.items():
        if suffix in spec.sniffed_suffixes and load_function(spec.sniffer)(path):
            return name
    return _SUFFIX_FORMATS.get(suffix, "")


def _make_source(path: Path, input_directory: Path | None = None) -> Source:
    format_name = _detect_format(path)
    stem, language = split_file_name(path.name)
    if format_name == "document" and language:
        stem += f".{language}"
    name = (path.parent.relative_to(input_directory) / stem).as_posix() if input_directory else stem
    return Source(path, format_name, name, language, input_directory)


def _list_directory(directory: Path) -> list[Path]:
    with wrap_read_errors(directory):
        return sorted(path for path in directory.iterdir() if not path.name.startswith((".", "~$", "__MACOSX")))


def _is_auxiliary(source: Source) -> bool:
    """Return whether a file is a README or similar, a chat log, or another JSON file next to yt-dlp's metadata."""
    file_name = source.path.name.lower()
    if source.format == "document" and source.path.stem.lower() in ("readme", "license", "licence", "changelog"):
        return True
    video_stem, _, qualifier = Path(source.name).name.rpartition(".")
    if source.format == "json" and video_stem and not file_name.endswith((".info.json", ".info.json.gz")):
        return qualifier == "live_chat" or source.path.with_name(f"{video_stem}.info.json").exists()
    return file_name.endswith(("_chat.txt", "recordingnewchat.txt", "recording.chat.txt"))


def _find_in_directory(root: Path, context: ReadContext) -> list[Source]:
    skipped: list[Path] = []
    visited = set(root.resolve().parents)  # so that no symbolic link leads into a cycle or above the root

    def walk_directory(directory: Path) -> Iterator[Source]:
        visited.add(directory.resolve())
        for path in _list_directory(directory):
            source = _make_source(path, root)
            if source.format and not _is_auxiliary(source):
                yield source
            elif path.is_dir() and not (path / ".microclust").is_dir() and path.resolve() not in visited:
                yield from walk_directory(path)
            else:
                skipped.append(path.relative_to(root))

    if (root / ".microclust").is_dir():
        raise InputError(f"{root} is a result directory. Pass the file to read, such as its units.csv.")
    sources = list(walk_directory(root))
    if not sources:
        raise InputError(f"{root} has no files to read. Supported suffixes: {' '.join(_SUFFIX_FORMATS)}.")
    if skipped:
        context.add_note(f"Skipped in {root}: {format_examples(skipped)}.")
    return sources


def _expand_path(path: Path, context: ReadContext) -> list[Source]:
    if not path.exists():
        raise InputError(f"{redact_secrets(str(path))} does not exist. Check the path.")
    source = _make_source(path.parent if path.name in (MOODLE_MARKER, *_MARKER_FORMATS) else path)
    if path.is_dir() and not source.format:
        return _find_in_directory(path, context)
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is a pipe or a device. Save its content to a file.")
    if get_suffix(path) in (".db", ".sqlite", ".sqlite3"):
        raise InputError(f"To read {path} as a database, pass sqlite:///{path} and a query with --sql.")
    if not source.format and get_suffix(path):
        raise InputError(f"{path} has an unsupported format. Supported suffixes: {' '.join(_SUFFIX_FORMATS)}.")
    source.format = source.format or "csv"
    return [source]


def _index_captions(directory: Path) -> dict[str, list[Source]]:
    captions = defaultdict(list)
    for path in _list_directory(directory):
        if _SUFFIX_FORMATS.get(get_suffix(path)) == "captions" and (source := _make_source(path)).format:
            captions[source.name].append(source)
    return captions


def find_sources(paths: Paths, context: ReadContext) -> list[Source]:
    """Return the distinct sources in input order. A yt-dlp metadata file is followed by the captions next to it."""
    get_captions = cache(_index_captions)
    sources: dict[object, Source] = {}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if is_url(path):
            if str(path).startswith(("http:", "https:")):
                raise InputError("An input cannot be an HTTP URL. Download the file, and pass its path.")
            sources[path] = Source(Path(), "database", store_secret(str(path)))
            continue
        expanded = _expand_path(Path(path), context)
        if ".info.json" in Path(path).name.lower():
            expanded += get_captions(Path(path).parent)[expanded[0].name]
        for source in expanded:
            if sources.setdefault(source.path.resolve(), source) is not source and source.format != "captions":
                context.add_note("Read duplicate inputs once: {}.", source.path)
    if not sources:
        raise InputError("The input is empty. Pass a file or a directory.")
    return list(sources.values())


def list_input_files(paths: Paths) -> list[Path]:
    """Return every file that reading `paths` would use, in a deterministic order."""
    return [file for source in find_sources(paths, ReadContext()) for file in source.list_files()]


def compute_fingerprint(paths: Paths) -> str:
    """Return a hash of the files' contents and, except for a single table, their names, which can determine ids."""
    digest, sources = sha256(), find_sources(paths, ReadContext())
    is_single_table = len(sources) == 1 and sources[0].format in ("csv", "workbook", "parquet")
    for source in sources:
        for path in source.list_files():
            with wrap_read_errors(path), path.open("rb") as file:
                digest.update(os.fsencode("" if is_single_table else f"{source.name} {path.name}"))
                digest.update(file_digest(file, "sha256").digest())
    return digest.hexdigest()
