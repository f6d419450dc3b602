"""The registry of input formats. A new format is a module of this package and an entry in FORMATS.

Functions are referenced as "module:function" and imported on first use, so that unused formats load no library.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from pkgutil import resolve_name
from typing import Any

from ._source import ReadContext, Source


class Output(Enum):
    """The return type of a reader, which determines how its files are combined."""

    TABLES = auto()  # an iterable of Arrow tables of strings, one row per unit
    JSON_ITEMS = auto()  # an iterable of parsed units, and whether the file is a single unit
    TRANSCRIPT = auto()  # one record with a "transcript"
    CUES = auto()  # the cues of each recording, by id


@dataclass(frozen=True)
class Format:
    """How to recognize and read an input format."""

    reader: str  # (source, context) -> output
    suffixes: str = ""  # space-separated
    output: Output = Output.TABLES
    marker_file: str = ""  # identifies a directory in this format
    sniffer: str = ""  # (path) -> whether a file with one of `sniffed_suffixes` is in this format
    sniffed_suffixes: tuple[str, ...] = ()
    refiner: str = ""  # (source, context) -> the format that the content really has, or None
    is_streamed: bool = False  # all tables of a source have the same columns, so one pass suffices


FORMATS = {
    "csv": Format("csv:read_csv", ".csv .tsv .tab .psv", refiner="cue_table:detect_cue_table", is_streamed=True),
    "workbook": Format("workbook:read_workbook", ".xlsx .xlsm .xls .ods"),
    "parquet": Format("parquet:read_parquet", ".parquet .pq", is_streamed=True),
    "json_lines": Format(
        "json_lines:read_rows", ".jsonl .ndjson", refiner="json_lines:detect_format", is_streamed=True
    ),
    "json": Format("json:read_json", ".json", Output.JSON_ITEMS, refiner="captions:detect_json_captions"),
    "cartridge": Format(
        "cartridge:read_cartridge",
        ".imscc",
        marker_file="imsmanifest.xml",
        sniffer="cartridge:is_cartridge",
        sniffed_suffixes=(".zip",),
    ),
    "olx": Format("olx:read_olx", ".tar .tgz", marker_file="course.xml"),
    "feed": Format("feed:read_feed", ".rss .atom", sniffer="feed:is_feed", sniffed_suffixes=(".xml", "")),
    "captions": Format("captions:read_captions", ".srt .vtt .sbv .sjson", Output.TRANSCRIPT),
    "document": Format("document:read_document", ".txt .md .markdown", Output.TRANSCRIPT, refiner="csv:detect_csv"),
    # Selected by URL or by content, not by suffix.
    "database": Format("database:read_query", is_streamed=True),
    "metadata_lines": Format("json_lines:read_items", output=Output.JSON_ITEMS),
    "cue_table": Format("cue_table:read_cues", output=Output.CUES),
    "transcript_table": Format("cue_table:read_cues", output=Output.CUES),
    "title_list": Format("document:read_title_list"),
}


def load_function(reference: str) -> Callable[..., Any]:
    return resolve_name(f"{__package__}.{reference}")


def get_output(source: Source) -> Output:
    return FORMATS[source.format].output


def read_source(source: Source, context: ReadContext) -> Any:
    """Call the reader of the source's format. `Output` describes the result."""
    return load_function(FORMATS[source.format].reader)(source, context)
