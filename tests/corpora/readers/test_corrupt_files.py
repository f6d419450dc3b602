import json
import random
from contextlib import suppress

import pytest

from microclust.common import InputError
from microclust.corpora import read_catalog
from tests.corpora.samples import ATOM, CARTRIDGE, RSS, make_zip

INVALID_FILES = {
    "cut.rss": (RSS.format("utf-8")[:-20], "truncated"),
    "false.rss": (RSS.format("utf-8").encode("cp1252"), "--encoding"),
    "entities.rss": ('<!DOCTYPE rss [<!ENTITY a "b">]><rss></rss>', "entities"),
    "cut.imscc": (make_zip(CARTRIDGE)[:-40], "truncated"),
    "bomb.imscc": (make_zip({"imsmanifest.xml": " " * 60_000_000}), "ratio limit of 500"),
    "deep.imscc": (
        make_zip({"imsmanifest.xml": f"<m><organizations>{'<item>' * 200}{'</item>' * 200}</organizations></m>"}),
        "nesting limit",
    ),
    "empty.imscc": (make_zip({"a.html": ""}), "no imsmanifest"),
    "course.mbz": (b"", "Moodle backup.*Common Cartridge"),
}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_invalid_export_error_names_cause(write_file, name):
    with pytest.raises(InputError, match=INVALID_FILES[name][1]):
        read_catalog(write_file(name, INVALID_FILES[name][0]))


VALID_FILES = {
    "a.rss": RSS.format("utf-8"),
    "a.atom": ATOM,
    "a.imscc": make_zip(CARTRIDGE),
    "course/imsmanifest.xml": CARTRIDGE["imsmanifest.xml"],
    "course/wiki/genes.html": "<![if x]><!-- a --><title>Genes</title><p a='b'>In&#104;erited</p><script>1</script>",
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nAda: <i>Cells</i>\n\n00:02.000 --> 00:03.000\nAda: divide\n",
    "a.json": json.dumps({"text": "a", "segments": [{"start": 0, "text": "Cells"}, {"start": 1, "text": "divide"}]}),
    "b.json": json.dumps({"kind": "youtube#list", "items": [{"id": {"videoId": "a"}, "snippet": {"title": "Cells"}}]}),
    "a.tsv": "start\tend\ttext\n0\t1\tCells\n1\t2\tdivide\n",
    "a.csv": 'Export\n,title,url,videos\n0,"Cells, ions",https://example.org/1,"[{""url"": ""a""}]"\n1,Genes,,\n',
    "a.txt": "Cells\nIons\n- Genes\n",
}
MUTATIONS = [
    b"",
    b'"',
    b"\n",
    b",",
    b"<",
    b">",
    b"&",
    b"[",
    b"]",
    b"{",
    b"}",
    b"\0",
    b"\xff",
    b"null",
    b"[]",
    b"1",
    b":",
]


@pytest.mark.parametrize("name", VALID_FILES)
def test_random_corruption_gives_units_or_input_error(write_file, tmp_path, name):
    rng, unit_counts = random.Random(0), set()
    original = VALID_FILES[name] if isinstance(VALID_FILES[name], bytes) else VALID_FILES[name].encode()
    write_file("course/imsmanifest.xml", CARTRIDGE["imsmanifest.xml"])
    for _ in range(150):
        data = bytearray(original)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(data))
            data[start : start + rng.choice([0, 1, 1, 5])] = rng.choice(MUTATIONS)
        write_file(name, bytes(data))
        with suppress(InputError):
            unit_counts.add(len(read_catalog(tmp_path / name.partition("/")[0])))
    assert unit_counts
