import gzip
import json

import pandas as pd
import pytest

from microclust.common import InputError
from microclust.corpora import (
    Columns,
    read_catalog,
    read_table,
    stream_catalog,
)
from tests.corpora.samples import (
    CLEAN_CSV,
    RECORDS,
    UNITS,
    UNQUOTED_TSV,
    read_units,
)

EQUIVALENT_FILES = {
    "clean.csv": CLEAN_CSV,
    "CAPITALS.CSV": CLEAN_CSV.replace("id,title,description", "ID ,Video Title,SUMMARY"),
    "windows.csv": CLEAN_CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CLEAN_CSV.replace("\n", "\r").encode("mac_roman"),
    "marked.csv": CLEAN_CSV.encode("utf-8-sig"),
    "wide.csv": CLEAN_CSV.encode("utf-16"),
    "unicode.txt": UNQUOTED_TSV.encode("utf-16"),
    "packed.csv.gz": gzip.compress(CLEAN_CSV.encode()),
    "semicolons.csv": pd.DataFrame(RECORDS).to_csv(sep=";", index=False),
    "hint.csv": "sep=|\n" + pd.DataFrame(RECORDS).to_csv(sep="|", index=False),
    "index.csv": pd.DataFrame(RECORDS).to_csv(),
    "spaced.csv": pd.DataFrame(RECORDS).to_csv(sep="|", index=False).replace("|", ", "),
    "bare.tsv": UNQUOTED_TSV,
    "heading.csv": "Course title\nExported,today\n\n" + CLEAN_CSV,
    "gaps.csv": CLEAN_CSV.replace("\n", ",\n  \n") + ",,,\n",
    "total_last_column.csv": "views,title,id,description\n1e3,,Total,\n"
    + pd.DataFrame(RECORDS).to_csv(columns=["title", "id", "description"], header=False),
    "total.csv": CLEAN_CSV + "Total,3,\n",
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"title": "Export", "data": {"videos": RECORDS}, "authors": [{"name": "A"}]}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "by_id.json": json.dumps({name: {"title": title, "summary": text} for name, title, text in UNITS}),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "lines.jsonl.gz": gzip.compress("\r\n\n".join(map(json.dumps, RECORDS)).encode()),
    "list.jsonl": json.dumps(RECORDS, indent=1),
    "table.parquet": pd.DataFrame(RECORDS, index=[5, 3, 9]).astype({"title": "category"}).to_parquet(),
    "table.parquet.gz": gzip.compress(pd.DataFrame(RECORDS).to_parquet()),
}


@pytest.mark.parametrize("name", EQUIVALENT_FILES)
def test_equivalent_files_give_same_units(write_file, name):
    assert read_units(write_file(name, EQUIVALENT_FILES[name])) == UNITS


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("with_other", [False, True])
def test_streamed_batches_equal_whole_catalog(write_file, suffix, with_other):
    records = [{"title": f"Unit {number}"} for number in range(20_001)] + [{"title": "Last", "level": "late"}]
    frame = pd.DataFrame(records)
    content = {"csv": frame.to_csv, "parquet": frame.to_parquet, "jsonl": lambda: "\n".join(map(json.dumps, records))}
    paths = [write_file(f"a.{suffix}", content[suffix]())] + [write_file("b.csv", CLEAN_CSV + "\n")] * with_other
    batches, whole = list(stream_catalog(paths, Columns(labels="level"))), read_catalog(paths, Columns(labels="level"))
    assert [len(batch) for batch in batches] == [20_000, 2] + [3] * with_other
    pd.testing.assert_frame_equal(pd.concat([batch.table for batch in batches], ignore_index=True), whole.table)
    pd.testing.assert_frame_equal(pd.concat([batch.units for batch in batches], ignore_index=True), whole.units)
    assert sorted(note for batch in batches for note in batch.notes) == sorted(whole.notes)


def test_read_table_accepts_numeric_table(write_file):
    table = read_table(write_file("a.csv", "Measurements\n\n0;1;2\n1,5;?;3\n0;1;2\n"))
    assert table.to_dict("list") == {"0": ["1,5", "0"], "1": ["?", "1"], "2": ["3", "2"]}


INVALID_FILES = {
    "empty.csv": (b"", "is empty"),
    "header.csv": ("id,title\n", "no rows"),
    "unknown.csv": ("foo,bar\n1,2\n", "--text to one of: foo, bar"),
    "cut.csv": ('id,title\n1,"Two\nlines"\n2,"Cut o', "line 4 has an unclosed quote"),
    "stray.csv": ('id,title\n1,"Open\n2,"Next"\n', "line 2 has a stray quote"),
    "short.csv": ("id,title,tags\n1,a,b\n2,c", "line 3 has 2 fields"),
    "long.csv": ("id,title\n1,a\n\n2,b,c\n", "line 4 has 3 fields"),
    "cut.csv.gz": (gzip.compress(CLEAN_CSV.encode())[:-12], "truncated"),
    "bytes.csv": (("id,title\n" + "1,é à ü\n" * 30_000).encode() + b"2,\xff\n", "line 30002 is not valid utf-8"),
    "one_byte.csv": (("id,title\n" + "1,Crème brûlée\n" * 30).encode() + b"2,Caf\xe9\n", "line 32 is not valid utf-8"),
    "early_byte.csv": ("id,title\n1,Crème\n".encode() + b"2,Caf\xe9\n", "line 3 is not valid utf-8"),
    "one_line.json": ('["Crème", "brûlée", '.encode() + b'"Caf\xe9"]', "line 1 is not valid utf-8"),
    "field.csv": ("id,title\n1," + "a" * 10_000_001, "line 2 has a field over the limit"),
    "field.json": ('["' + "a" * 10_000_001 + '"]', "exceeds the limit"),
    "bomb.csv.gz": (gzip.compress(b"\n" * 10**6) * 60, "ratio limit of 500"),
    "bomb.json.gz": (gzip.compress(b" " * 10**6) * 60, "ratio limit of 500"),
    "cut.json": ('[{"title": "a"},\n{"title": "b', "line 2 is not valid JSON"),
    "cut.jsonl": ('{"title": "a"}\n\n{"title": \n', "line 3 is not valid JSON"),
    "deep.json": ('[{"title": ' + "[" * 101 + "]" * 101 + "}]", "nesting limit"),
    "deeper.jsonl": ('{"a":' * 100_000, "nesting limit"),
    "keys.json": (json.dumps([{f"k{number}": 1} for number in range(2001)]), "2,000 keys"),
    "text.xlsx": (CLEAN_CSV, "corrupt"),
    "text.parquet": (CLEAN_CSV, "corrupt"),
    "slides.pdf": ("%PDF", "unsupported format"),
}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_invalid_file_error_names_file_and_cause(write_file, name):
    content, cause = INVALID_FILES[name]
    with pytest.raises(InputError, match=cause) as error:
        read_catalog([write_file(name, content)])
    assert name in str(error.value)


@pytest.mark.parametrize(
    ("name", "row_count", "transcript_count"),
    [
        ("catalogs/edx_courses.csv", 975, 0),
        ("catalogs/icourse163_zh.csv", 960, 0),
        ("catalogs/oak_lessons.csv.gz", 12_517, 0),
        ("formats/captions", 8, 7),
        ("formats/olx/demo-course", 11, 5),
        ("formats/olx/legacy-demo-course", 5, 5),
        ("formats/xlsx", 84, 0),
        ("formats/youtube_api", 15, 0),
        ("formats/youtube_studio", 194, 0),
        ("formats/ytdlp", 1, 0),
    ],
)
def test_public_export_unit_counts(data, name, row_count, transcript_count):
    units = read_catalog([data / name]).units
    assert (len(units), (units["transcript"] != "").sum()) == (row_count, transcript_count)
    assert (units["title"] != "").all()
    assert not units["transcript"].str.contains("-->|</c>|&#").any()
