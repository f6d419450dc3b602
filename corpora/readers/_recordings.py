"""Matching of captions, transcripts and documents to rows. A recording that matches no row becomes a unit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from unicodedata import normalize

import pyarrow as pa

from .._text_arrays import make_text_array
from ..schema.names import Scope, get_role, is_title_name, parse_name, to_key
from ._file_names import MEDIA_SUFFIXES, extract_id, get_recording_stem
from ._records import Record, make_record
from ._registry import Output, get_output, read_source
from ._source import ReadContext, Source
from .captions import join_cues

_FILE_REFERENCE = re.compile(rf"\.(?:srt|vtt|sbv|sjson|txt|md|json|{MEDIA_SUFFIXES})(?:\?.*)?$", re.IGNORECASE)
_ID_LIKE_KEYS = ("content", "contenido", "video", "file", "filename")
_LEADING_NUMBER = re.compile(r"^\d+[\s._-]+")


@dataclass(eq=False)
class _Recording:
    """The files that share a directory and a stem, or the `cues` that a table has for one id."""

    stem: str
    sources: list[Source]
    cues: list[str] = field(default_factory=list)
    is_matched: bool = False

    @property
    def directory(self) -> Path:
        return self.sources[0].path.absolute().parent

    def list_keys(self) -> set[str]:
        """Return the keys by which a row can refer to this recording."""
        keys = [self.stem, f"{self.directory.name}/{self.stem}"]
        keys += [extract_id(self.stem), extract_id(self.stem.rpartition(".")[0])]
        keys += [_to_title_key(self.stem), _to_title_key(_LEADING_NUMBER.sub("", self.stem))]
        return {key.casefold() for key in keys} - {"", _to_title_key("")}


def _to_title_key(title: str) -> str:
    """Return a key that ignores the punctuation and spacing which file names alter."""
    return "title " + re.sub(r"[^\w+#]|_", "", normalize("NFKC", title).casefold())


def _extract_references(column: str, cell: str) -> list[str]:
    """Return the recording keys in a cell that is a file name, a YouTube link or an id."""
    if len(cell) < 1000 and _FILE_REFERENCE.search(cell):
        path = PurePosixPath(cell.replace("\\", "/").partition("?")[0])
        return [f"{path.parent.name}/{get_recording_stem(path)}", get_recording_stem(path)]
    if get_role(column) == "link":
        return re.findall(r"(?:[?&]v=|youtu\.be/)([\w-]+)", cell)
    is_id = get_role(column) == "id" and parse_name(column).scope != Scope.FOREIGN
    return [cell.strip()] if is_id or to_key(column) in _ID_LIKE_KEYS else []


def _group_recordings(sources: list[Source], context: ReadContext) -> list[_Recording]:
    recordings = []
    groups: dict[tuple[Path, str], list[Source]] = defaultdict(list)
    for source in sources:
        cues_by_id = read_source(source, context) if get_output(source) == Output.CUES else {}
        if any(cues_by_id):
            recordings += [_Recording(recording_id, [source], cues) for recording_id, cues in cues_by_id.items()]
        else:
            groups[source.path.absolute().parent, get_recording_stem(source.path.absolute())].append(source)
    for (_, stem), group in groups.items():
        if all(source.format == "document" for source in group):
            recordings += [_Recording(stem, [source]) for source in group]
        else:
            recordings.append(_Recording(stem, group))
    return recordings


class RecordingIndex:
    """The recordings of an input by key. Rows prefer the recordings below the directory of their own source."""

    def __init__(self, sources: list[Source], row_sources: list[Source], context: ReadContext) -> None:
        self._context = context
        self._table_directories = {source.path.absolute().parent for source in row_sources}
        self._recordings = _group_recordings(sources, context)
        self._index: dict[str, list[_Recording]] = defaultdict(list)
        for recording in self._recordings:
            for key in recording.list_keys():
                self._index[key].append(recording)

    def _find_by_key(self, key: str, table_path: Path, is_unique: bool) -> list[_Recording]:
        """Return a key's recordings. A number or a title is not unique: it matches only in scope, in one directory."""
        matches = self._index.get(key.casefold(), [])
        if is_unique and len({match.directory for match in matches}) < 2:
            return matches
        siblings = [match for match in matches if match.directory == table_path.parent]
        matches = siblings or [match for match in matches if self._is_in_scope(match, table_path)]
        return matches if is_unique or len({match.directory for match in matches}) < 2 else []

    def _is_in_scope(self, recording: _Recording, table_path: Path) -> bool:
        """Return whether the closest table directory above the recording, if there is one, contains `table_path`."""
        ancestors = (recording.directory, *recording.directory.parents)
        closest = next((directory for directory in ancestors if directory in self._table_directories), None)
        return closest is None or closest in table_path.parents

    def _find_by_reference(self, row: dict[str, str], path: Path, is_merged: bool) -> list[_Recording]:
        """Match by the name of the row's own file, if it has one, and then by the references in its cells."""
        same_stem = self._index.get(get_recording_stem(path).casefold(), []) if is_merged else []
        if matches := [match for match in same_stem if match.directory == path.parent]:
            return matches
        for column, cell in row.items():
            for key in _extract_references(column, cell):
                if matches := self._find_by_key(key, path, is_unique=not key.isdigit()):
                    return matches
        return []

    def join_transcripts(self, table: pa.Table, sources: list[Source], is_merged: bool) -> pa.Table:
        """Return the table of a `Batch` with transcripts. Rows match by reference, or else by a unique title."""
        rows, names = table.to_pylist(), table.column_names
        sources = sources if is_merged else sources * len(rows)
        paths = [source.path.absolute() for source in sources]
        matches = [self._find_by_reference(row, path, is_merged) for row, path in zip(rows, paths, strict=True)]
        for recording in set().union(*matches):
            recording.is_matched = True
        title_column = next(filter(is_title_name, names), None)
        title_keys = [_to_title_key(row[title_column]) for row in rows] if title_column else []
        title_counts = Counter(title_keys)
        for index, key in enumerate(title_keys):
            if not matches[index] and title_counts[key] == 1:
                candidates = self._find_by_key(key, paths[index], is_unique=False)
                matches[index] = [candidate for candidate in candidates if not candidate.is_matched]
        languages = [source.language for source in sources]
        transcripts = make_text_array(list(map(self._read_transcript, matches, languages, strict=True)))
        if is_merged and "transcript" in names and not any(row["transcript"] for row in rows):
            return table.set_column(names.index("transcript"), "transcript", transcripts)
        name = "transcript_text" if "transcript" in map(to_key, names) else "transcript"
        return table if name in names else table.append_column(name, transcripts)

    def _read_transcript(self, recordings: list[_Recording], language: str) -> str:
        """Mark the recordings as matched and read one: captions before documents, then `language`, then English."""
        if not recordings:
            return ""
        for recording in recordings:
            recording.is_matched = True
        if cues := next((recording.cues for recording in recordings if recording.cues), None):
            return join_cues(cues)
        best, *others = sorted(
            (source for recording in recordings for source in recording.sources),
            key=lambda source: (
                source.format == "document",
                source.language[:2] != language[:2],
                source.language[:2] != "en",
            ),
        )
        if others:
            self._context.add_note("Skipped additional transcripts of a unit: {}.", *(other.path for other in others))
        content = read_source(best, self._context)
        return join_cues(content[""]) if get_output(best) == Output.CUES else content["transcript"]

    def read_unmatched(self) -> Iterator[tuple[Source, Record]]:
        """Yield a unit for each recording that no row matched."""
        for recording in (recording for recording in self._recordings if not recording.is_matched):
            source = min(recording.sources, key=lambda source: source.format != "document")
            record = read_source(source, self._context) if source.format == "document" else make_record()
            record["id"] = recording.stem if recording.cues else source.name
            if not (record["title"] or recording.cues):
                record["title"] = recording.stem.replace("_", " ")
            if any(source.format != "document" for source in recording.sources):
                document_text, record["transcript"] = record["transcript"] or "", self._read_transcript([recording], "")
                if to_key(document_text[-30:]) not in to_key(record["transcript"]):  # not a copy of the captions
                    record["description"] = record["description"] or document_text
                if self._table_directories:
                    self._context.add_note("Recordings that match no row are separate units: {}.", recording.stem)
            yield source, record
