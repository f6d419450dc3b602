"""Caption files: SRT, WebVTT, SBV, and the JSON of Open edX and of speech recognizers."""

import html
import re
from collections import Counter
from itertools import groupby, pairwise
from typing import Any

from ...common import InputError
from .._text_arrays import to_text
from ..schema.names import get_role, is_title_name
from ._io import read_text
from ._records import Record, make_record
from ._source import ReadContext, Source
from .json import parse_json

MAX_JSON_CAPTION_BYTES = 30 * 10**6  # a larger JSON file is assumed to be a catalog
MIN_SPEAKER_FRACTION = 0.3  # of the lines that must start with "Name:" for such prefixes to be removed

_TIME = r"(?:\d+:)?\d+:\d+(?:[.,]\d+)?"
_TIMING_LINE = re.compile(rf"{_TIME}\s*-->\s*{_TIME}.*|{_TIME},{_TIME}")
_METADATA_BLOCK = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_TAG = re.compile(r"</?(?:[biuc]|v|lang|ruby|rt|font|span)(?:[. ][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
_SPEAKER = re.compile(r"(?:>+|-)?\s*((?:[^\s:：.!?][^\s:：!?]*\s){0,3}[^\s:：]{1,30})(?::(?:\s|$)|：)")
_CUE_LIST_KEYS = ("segments", "transcription", "utterances", "body", "transcript")
_TIMING_KEYS = ({"start"}, {"offsets"}, {"startTime", "endTime"}, {"offset", "duration"}, {"from", "to"})


def _extract_text_cues(text: str, location: object) -> list[str]:
    lines = [line.strip() for line in text.splitlines()]
    is_webvtt = text.startswith("WEBVTT")
    cues, has_timing, in_cue, previous = [], False, False, ""
    for line_number, (line, following) in enumerate(pairwise([*lines, ""]), 1):
        if _TIMING_LINE.fullmatch(line):
            has_timing = in_cue = True
        elif "-->" in line and re.match(_TIME, line):
            raise InputError(f"{location}, line {line_number} has an invalid timing. Fix it, or export the file again.")
        elif is_webvtt and not previous and _METADATA_BLOCK.match(line):
            in_cue = False
        elif in_cue:
            is_cue_id = "-->" in following and (line.isdigit() or (not previous and _TIMING_LINE.fullmatch(following)))
            if not is_cue_id:
                cues.append(line)
        previous = line
    if any(lines) and not (has_timing or is_webvtt):
        raise InputError(f"{location} has no timings, so it is not a caption file. If it is plain text, name it .txt.")
    return cues


def _extract_json_cues(value: Any) -> list[str] | None:
    """Return the cues of parsed JSON that is only a transcript, such as Whisper's output, or else None."""
    if isinstance(value, dict):
        if any(map(is_title_name, value)):
            return None
        if isinstance(value.get("text"), list):
            return [to_text(cue) for cue in value["text"]]
        value = next((value[key] for key in _CUE_LIST_KEYS if key in value), None)
    if not (isinstance(value, list) and value and all(isinstance(cue, dict) for cue in value)):
        return None
    keys = value[0].keys()
    text_key = next((key for key in ("text", "body", "content") if key in keys), None)
    is_timed = any(keys >= timing_keys for timing_keys in _TIMING_KEYS)
    identifies_units = any(is_title_name(key) or (key != "id" and get_role(key) == "id") for key in keys)
    return [to_text(cue.get(text_key)) for cue in value] if text_key and is_timed and not identifies_units else None


def join_cues(cues: list[str]) -> str:
    """Return the spoken text, without styling, speaker names or the repeated lines of YouTube's rolling captions."""
    lines = [line for cue in cues if (line := " ".join(html.unescape(_TAG.sub("", cue)).split()))]
    matches = [_SPEAKER.match(line) for line in lines]
    turn_counts = Counter(match[1] for match in matches if match)
    if turn_counts.total() >= MIN_SPEAKER_FRACTION * len(lines) and max(turn_counts.values(), default=0) > 1:
        lines = [line[match.end() :] if match else line for line, match in zip(lines, matches, strict=True)]
    return " ".join(line for line, _ in groupby(filter(None, lines)))


def parse_captions(text: str, location: object) -> str:
    """Return the spoken text of a caption file's content."""
    if not re.match(r"\s*(?:{|\[\s*{)", text):
        return join_cues(_extract_text_cues(text, location))
    if (cues := _extract_json_cues(parse_json(text, location)[0])) is None:
        raise InputError(f"{location} has no list of timed cues, so it is not a caption file. Export it again.")
    return join_cues(cues)


def detect_json_captions(source: Source, context: ReadContext) -> str | None:
    if source.path.stat().st_size > MAX_JSON_CAPTION_BYTES or ".info." in source.path.name:
        return None
    text = read_text(source.path, context)
    values = parse_json(text, source) if re.search(r'"(?:start|offset|from)\w*"', text) else []
    return "captions" if len(values) == 1 and _extract_json_cues(values[0]) else None


def read_captions(source: Source, context: ReadContext) -> Record:
    return make_record(transcript=parse_captions(read_text(source.path, context), source))
