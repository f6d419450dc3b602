import json

from microclust.corpora import read_catalog
from tests.corpora.samples import TITLES, read_fields


def test_values_keep_their_spelling(write_file):
    text = """[{"id": 12345678901234567890, "title": 101, "description": null, "tags": ["a", "b"], "by": {"name": "X"}},
               {"id": 1e5, "Title": "half \\ud83d", "transcript": [{"start": 0, "text": "Hi"}, {"text": "all"}]}]"""
    catalog = read_catalog([write_file("a.json", text)])
    assert catalog.units[["id", "title", "description", "transcript"]].to_numpy().tolist() == [
        ["12345678901234567890", "101", "a, b", ""],
        ["1e5", "half ?", "", "Hi all"],
    ]
    assert catalog.table["by.name"].tolist() == ["X", ""]


def test_merges_single_unit_files_and_skips_indexes(write_file, tmp_path):
    for number, title in enumerate(TITLES):
        links = [{"type": "youtube", "url": f"https://example.org/{number}"}]
        write_file(
            f"videos/{number}.json", json.dumps({"title": title, "description": "On it.", "videos": links, "length": 9})
        )
    write_file("category.json", json.dumps({"title": "A conference"}))
    write_file("index.json", json.dumps([{"title": title, "file": "x.json"} for title in TITLES]))
    assert read_fields(tmp_path, "title", "link") == [
        [title, f"https://example.org/{n}"] for n, title in enumerate(TITLES)
    ]
