import json

import pytest

from microclust.corpora import (
    list_input_files,
    read_catalog,
    stream_catalog,
)
from tests.corpora.samples import SRT, VTT, make_srt, read_fields


def make_info_json(name, **fields):
    return json.dumps({"id": name, "title": f"On {name}", "extractor": "youtube", **fields})


def test_prefers_captions_in_video_language(write_file, tmp_path):
    video = write_file(
        "A [a].info.json", make_info_json("a", language="es", playlist_title="Biology", tags=["x"], description="Text")
    )
    english, spanish = write_file("A [a].en.vtt", VTT), write_file("A [a].es.srt", SRT.replace("Cells", "Células"))
    write_file("List.info.json", make_info_json("list", _type="playlist"))
    for paths in ([tmp_path], [video], [english, video, spanish]):
        assert read_fields(paths, "id", "description", "course", "transcript") == [
            ["a", "Text\nx", "Biology", "Células aren't 42"]
        ]
    assert list_input_files([video]) == [video, english, spanish]
    notes = " ".join(read_catalog([tmp_path]).notes)
    assert "List.info.json" in notes
    assert "en.vtt" in notes


def test_reads_playlist_entries(write_file):
    text = make_info_json("list", _type="playlist", entries=[{"id": "a", "title": "Cells", "url": "u"}, None])
    assert read_fields([write_file("list.json", text)], "id", "link", "course") == [["a", "u", "On list"]]


def test_joins_captions_to_api_items_by_id(write_file, tmp_path):
    snippet = {"title": "Cells", "playlistId": "PL1", "resourceId": {"videoId": "a"}}
    items = [
        {"kind": "youtube#playlistItem", "id": "entry", "snippet": snippet},
        {"kind": "youtube#video", "id": "b", "snippet": {"title": "Ions"}},
        {"kind": "youtube#searchResult", "id": {"videoId": "c"}, "snippet": {"title": "Sets"}},
        {"kind": "youtube#searchResult", "id": {"channelId": "d"}, "snippet": {"title": "A channel"}},
    ]
    write_file("reply.json", json.dumps({"kind": "youtube#listResponse", "items": items}))
    write_file("Ions [b].en.vtt", VTT)
    expected = [["a", "PL1", ""], ["b", "", "Cells aren't 42"], ["c", "", ""]]
    assert read_fields([tmp_path], "id", "course", "transcript") == expected
    assert next(stream_catalog([tmp_path])).units["transcript"][1] == "Cells aren't 42"


def make_response(*items, **fields):
    return json.dumps({"items": list(items), **fields})


@pytest.mark.parametrize("code", ["no", "iw", "fil", "xyz", "en-orig"])
def test_yt_dlp_files_are_one_unit(write_file, tmp_path, code):
    write_file("Cells [abc].info.json", json.dumps({"id": "abc", "title": "Cells", "extractor": "youtube"}))
    write_file(f"Cells [abc].{code}.srt", make_srt("Hello there"))
    write_file("Cells [abc].live_chat.json", '{"replayChatItemAction": {}}\n{"replayChatItemAction": {}}')
    assert read_fields(tmp_path, "id", "transcript") == [["abc", "Hello there"]]


def test_merges_videos_across_partial_responses(write_file):
    listed = {"id": "entry", "snippet": {"title": "Cells", "playlistId": "PL1", "resourceId": {"videoId": "a"}}}
    full = {"id": "a", "snippet": {"title": "Cells", "description": "They divide."}}
    paths = [write_file("playlistItems.json", make_response(listed)), write_file("videos.json", make_response(full))]
    assert read_fields(paths, "id", "description", "course") == [["a", "They divide.", "PL1"]]


@pytest.mark.parametrize(
    ("second", "incomplete"),
    [
        (make_response({"id": "b", "snippet": {"title": "Ions"}}, prevPageToken="p"), False),
        (make_response({"id": "b", "snippet": {"title": "Ions"}}, prevPageToken="p", nextPageToken="m"), True),
        (json.dumps({"error": {"code": 403, "errors": [{"reason": "quotaExceeded"}]}}), True),
    ],
)
def test_reports_missing_pages(write_file, tmp_path, second, incomplete):
    write_file("1.json", make_response({"id": "a", "snippet": {"title": "Cells"}}, nextPageToken="n"))
    write_file("2.json", second)
    catalog = read_catalog(tmp_path)
    assert ("incomplete" in " ".join(catalog.notes)) == incomplete
    assert (catalog.units["title"] != "").all()


def test_keeps_equal_ids_from_different_sites(write_file, tmp_path):
    for site in "ab":
        info = {"id": "video", "title": site, "extractor": "generic", "webpage_url": f"https://{site}.example.org"}
        write_file(f"{site}.info.json", json.dumps(info))
    assert read_fields(tmp_path, "title") == [["a"], ["b"]]
