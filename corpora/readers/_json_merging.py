"""Grouping of JSON files into tables: one per list, one for all video metadata, one for all single-unit files."""

from collections import Counter
from collections.abc import Iterable, Iterator

from .._text_arrays import to_text
from ..schema.names import get_role, to_key
from ._file_names import get_recording_stem
from ._records import Record
from ._registry import read_source
from ._source import ReadContext, Source
from .json import to_record
from .video_metadata import VideoCollector, is_video_metadata

type SourcedRecords = list[tuple[Source, Record]]

MIN_INDEX_DETECTION_FILES = 5  # with fewer single-unit files, none is treated as an index of the others


def merge_json_sources(sources: Iterable[Source], context: ReadContext) -> Iterator[tuple[SourcedRecords, bool]]:
    """Yield the records of each table, and whether the table is merged from several files."""
    collector = VideoCollector(context)
    single_units: SourcedRecords = []
    for source in sources:
        items, is_single_unit = read_source(source, context)
        records = []
        for item in items:
            if is_video_metadata(item):
                source.language = to_text(item.get("language"))
                collector.add_metadata(item, source)
            else:
                records.append((source, to_record(item, source)))
        if is_single_unit:
            single_units += records
        elif records:
            yield records, False
        elif not items:
            context.add_note("Found no rows in {}.", source.path)
    if collector.has_missing_page():
        context.add_note("The input is incomplete: a YouTube API listing lacks a page. Fetch every nextPageToken.")
    for records in filter(None, (list(collector.videos.values()), _drop_side_files(single_units, context))):
        yield records, True


def _drop_side_files(records: SourcedRecords, context: ReadContext) -> SourcedRecords:
    """Drop a directory's files without text, an index above the other files, and stubs named after a unit's id."""
    key_counts = Counter(key for _, record in records for key in record)
    common_keys = {key for key, count in key_counts.items() if count > len(records) / 2}
    depth_counts = Counter(len(source.path.parts) for source, _ in records)
    all_ids = {to_text(record[key]).casefold() for _, record in records for key in record if get_role(key) == "id"}
    kept = []
    for source, record in records:
        roles = {get_role(key) for key, value in record.items() if to_text(value)}
        has_body = not roles.isdisjoint(("description", "transcript"))
        has_title = roles & {"title", "name", "noun"} or context.expected_keys.intersection(map(to_key, record))
        common_key_count = len(common_keys.intersection(record))
        is_textless = not (has_title or has_body) and common_key_count <= len(common_keys) / 2
        is_atypical = len(records) >= MIN_INDEX_DETECTION_FILES and common_key_count < 0.75 * len(common_keys)
        is_index = is_atypical and len(source.path.parts) < depth_counts.most_common(1)[0][0]
        is_named_by_id = get_recording_stem(source.path.absolute()).casefold() in all_ids
        is_stub = is_named_by_id and not has_body and "id" not in map(get_role, record)
        if source.input_directory and (is_textless or is_index or is_stub):
            context.add_note("Skipped side files, which add no units: {}.", source.path)
        else:
            kept.append((source, record))
    return kept
