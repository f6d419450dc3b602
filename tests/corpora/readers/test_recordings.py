import json

import pandas as pd
import pytest

from tests.corpora.samples import IDS, make_csv, make_srt, read_fields

CUES = [{"id": 0, "start": 0, "end": 1, "text": " Cells divide"}, {"id": 1, "start": 1, "end": 2, "text": " in two."}]
RECOGNIZER_FILES = {
    "talk.json": json.dumps({"text": " Cells divide in two.", "segments": CUES, "language": "en"}),
    "talk.mp3.json": json.dumps(CUES),
    "talk.srt": make_srt("Cells divide", "in two."),
    "talk.tsv": "start\tend\ttext\n0\t1\tCells divide\n1\t2\tin two.\n",
    "talk.wav.csv": 'start,end,text\n0,1,"Cells divide"\n1,2,"in two."\n',
    "talk.txt": "Cells divide in two.",
}


@pytest.mark.parametrize("names", [list(RECOGNIZER_FILES), *([name] for name in RECOGNIZER_FILES)])
def test_recognizer_files_are_one_unit(write_file, tmp_path, names):
    for name in names:
        write_file(name, RECOGNIZER_FILES[name])
    assert read_fields(tmp_path, "title", "description", "transcript") == [["talk", "", "Cells divide in two."]]


@pytest.mark.parametrize(
    ("column", "cell", "file"),
    [
        ("id", "12", "12.srt"),
        ("Video ID", IDS[0], f"captions/Cells [{IDS[0]}].en.srt"),
        ("id", "v0012", "v0012_cells.srt"),
        ("id", "v0012", "v0012/transcript.srt"),
        ("url", f"https://www.youtube.com/watch?v={IDS[0]}", f"{IDS[0]}.eng.srt"),
        ("recording", "C:\\talks\\Week 1.mp4", "week 1.srt"),
        ("transcript", "texts/week1.txt", "texts/week1.txt"),
        ("level", "1", "03 - Cells, a tour.srt"),
    ],
)
def test_joins_captions_to_rows(write_file, tmp_path, column, cell, file):
    write_file("videos.csv", make_csv(title=["Cells: a tour", "Ions"], **{column: [cell, ""]}))
    write_file(file, make_srt("they divide") if file.endswith("srt") else "they divide")
    assert read_fields(tmp_path, "title", "transcript") == [["Cells: a tour", "they divide"], ["Ions", ""]]


def test_numbered_captions_match_table_in_their_directory(write_file, tmp_path):
    for name in "ab":
        write_file(f"{name}/videos.csv", make_csv(id=[1], title=[name], views=[2]))
    write_file("b/captions/1.srt", make_srt("they divide"))
    write_file("b/captions/2.srt", make_srt("no row has this"))
    assert read_fields(tmp_path, "title", "transcript") == [["a", ""], ["b", "they divide"], ["2", "no row has this"]]


@pytest.mark.parametrize(
    "text", ["video_id,transcript\nb,they divide\n", "video_id,start,text\nb,0,they\nb,1,divide\n"]
)
def test_joins_transcript_table_by_id(write_file, text):
    paths = [write_file("transcripts.csv", text), write_file("videos.csv", "id,title\na,Ions\nb,Cells\n")]
    assert read_fields(paths, "id", "transcript") == [["a", ""], ["b", "they divide"]]


def test_timestamped_rows_are_not_cues(write_file):
    posts = pd.DataFrame({"id": [1, 2], "timestamp": "2026-01-01", "text": ["Cells divide", "Ions bond"]})
    for path in (write_file("a.csv", posts.to_csv(index=False)), write_file("a.json", posts.to_json(orient="records"))):
        assert read_fields(path, "description") == [["Cells divide"], ["Ions bond"]]


def test_transcript_tables_without_catalog_keep_every_row(write_file):
    paths = [write_file(f"{name}.csv", "id,transcript\n1,they divide\n1,they grow\n,they rest\n") for name in "ab"]
    assert len(read_fields(paths, "id")) == 6
