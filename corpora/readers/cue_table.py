"""Delimited files that contain only speech: timed cues, or whole transcripts by id."""

import re
from collections import defaultdict

from ..schema.header import MAX_PREAMBLE_ROWS
from ..schema.names import get_role, is_text_name, to_key
from ._io import read_prefix
from ._source import ReadContext, Source
from .csv import read_csv

_CUE_KEYS = {"id", "start", "starttime", "end", "endtime", "duration", "timestamp", "speaker", "language", "lang", ""}


def _has_timings(header: list[str]) -> bool:
    keys = set(map(to_key, header))
    return "start" in keys or {"starttime", "endtime"} <= keys or {"timestamp", "speaker"} <= keys


def _find_speech_columns(header: list[str]) -> tuple[str, str] | None:
    """Return the text column and the id column or "", or None if the table has other content."""
    is_timed = _has_timings(header)
    texts = [name for name in header if get_role(name) == "transcript" or (is_timed and to_key(name) == "text")]
    ids = [name for name in header if get_role(name) == "id" and not (is_timed and to_key(name) == "id")]
    other_keys = {to_key(name) for name in header if name not in texts + ids} - _CUE_KEYS
    is_speech_only = not any(map(is_text_name, other_keys)) if is_timed else ids and not other_keys
    return (texts[0], ids[0] if ids else "") if texts and is_speech_only else None


def detect_cue_table(source: Source, context: ReadContext) -> str | None:
    lines = read_prefix(source.path).decode(errors="ignore").splitlines()[:MAX_PREAMBLE_ROWS]
    header_line = next((line for line in lines if re.search("(?i)text|transcri|captions|subtitles", line)), "")
    header = re.split("[,;\t|]", header_line)
    if not _find_speech_columns(header):
        return None
    return "cue_table" if _has_timings(header) else "transcript_table"


def read_cues(source: Source, context: ReadContext) -> dict[str, list[str]]:
    """Return the cues by id. Without an id column the only key is "". A row with an empty id gets a generated one."""
    cues: dict[str, list[str]] = defaultdict(list)
    for table in read_csv(source, context):
        text_column, id_column = _find_speech_columns(table.column_names) or (table.column_names[-1], "")
        for row in table.to_pylist():
            recording_id = id_column and (row[id_column].strip() or f"{source.name} {len(cues) + 1}")
            cues[recording_id].append(row[text_column])
    return cues
