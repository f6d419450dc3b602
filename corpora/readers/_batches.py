"""Reading of sources in all formats as one stream of tables."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import batched, groupby
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from ...common import InputError, format_examples
from ...common.limits import MAX_FIELD_LENGTH
from .._text_arrays import BATCH_ROWS
from ._io import get_suffix
from ._json_merging import SourcedRecords, merge_json_sources
from ._recordings import RecordingIndex
from ._records import build_table
from ._registry import FORMATS, Output, get_output, load_function, read_source
from ._source import ReadContext, Source

type Origin = tuple[str, str]  # a name for the source column, and a path that replaces it if it is not unique


@dataclass(frozen=True)
class Batch:
    """Up to BATCH_ROWS rows. `sources` has their one source or, if `is_merged`, the source of each row."""

    table: pa.Table
    sources: list[Source]
    is_merged: bool = False

    @property
    def location(self) -> str:
        return format_examples(dict.fromkeys(map(str, self.sources)), 1)

    @property
    def origins(self) -> list[Origin]:
        """The origin of each of `sources`. Merged files are identified by their directory."""
        if self.is_merged:
            directories = (source.input_directory or source.path.parent for source in self.sources)
            return [(directory.absolute().name, str(directory)) for directory in directories]
        (source,) = self.sources
        name = PurePosixPath(source.name.partition("?")[0]).stem if source.format == "database" else source.name
        return [(".".join(filter(None, [name.removesuffix(".tar"), source.language])), str(source))]


def _split_table(table: pa.Table, sources: list[Source], is_merged: bool = False) -> Iterator[Batch]:
    for start in range(0, max(len(table), 1), BATCH_ROWS):
        batch_sources = sources[start : start + BATCH_ROWS] if is_merged else sources[:1]
        yield Batch(table.slice(start, BATCH_ROWS), batch_sources, is_merged)


def _split_records(records: SourcedRecords, is_merged: bool) -> Iterator[Batch]:
    sources = [source for source, _ in records]
    return _split_table(build_table([record for _, record in records], sources[0]), sources, is_merged)


def _is_recording(source: Source) -> bool:
    return get_output(source) in (Output.TRANSCRIPT, Output.CUES)


def _refine_format(source: Source, context: ReadContext) -> Source:
    refiner = FORMATS[source.format].refiner
    return replace(source, format=(refiner and load_function(refiner)(source, context)) or source.format)


def _partition_sources(sources: list[Source], context: ReadContext) -> tuple[list[Source], list[Source]]:
    """Return the sources of rows and the sources of recordings, with formats refined by content."""
    sources = [_refine_format(source, context) for source in sources]
    if all(map(_is_recording, sources)):  # without rows to join, a transcript table is an ordinary table
        for source in sources:
            if source.format == "transcript_table":
                source.format = "csv"
    match [source for source in sources if _is_recording(source)]:
        case [source] if get_suffix(source.path) == ".txt" and (len(sources) == 1 or not source.input_directory):
            if read_source(replace(source, format="title_list"), context):
                source.format = "title_list"
    return [source for source in sources if not _is_recording(source)], list(filter(_is_recording, sources))


def _read_rows(sources: list[Source], context: ReadContext) -> Iterator[Batch]:
    for output, group in groupby(sources, get_output):
        if output == Output.JSON_ITEMS:
            for records, is_merged in merge_json_sources(group, context):
                yield from _split_records(records, is_merged)
        else:
            for source in group:
                for table in read_source(source, context):
                    yield from _split_table(table, [source])


def _check_field_lengths(batch: Batch) -> Batch:
    for name, column in zip(batch.table.column_names, batch.table.columns, strict=True):
        if column.nbytes > MAX_FIELD_LENGTH and pc.max(pc.utf8_length(column)).as_py() > MAX_FIELD_LENGTH:
            raise InputError(f"{batch.location}: a '{name}' exceeds the limit of {MAX_FIELD_LENGTH:,} characters.")
    return batch


def read_batches(sources: list[Source], context: ReadContext) -> Iterator[Batch]:
    """Yield the sources' rows in order, joined with their transcripts, and then the recordings that match no row."""
    row_sources, recording_sources = _partition_sources(sources, context)
    recordings = RecordingIndex(recording_sources, row_sources, context)
    for batch in _read_rows(row_sources, context):
        if recording_sources and len(batch.table):
            batch = replace(batch, table=recordings.join_transcripts(batch.table, batch.sources, batch.is_merged))
        yield _check_field_lengths(batch)
    for records in batched(recordings.read_unmatched(), BATCH_ROWS // 10, strict=False):
        yield from map(_check_field_lengths, _split_records(list(records), is_merged=True))
