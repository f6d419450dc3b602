import gzip
import tarfile

import pytest

from microclust.common import InputError
from microclust.corpora import (
    list_input_files,
    read_catalog,
)

SRT = "1\n00:00:01,000 --> 00:00:02,000\n{}\n"
FILES = {
    "course.xml": '<course url_name="run" org="X" course="Y"/>',
    "course/run.xml": '<course display_name="Biology" language="es"><chapter url_name="one"/></course>',
    "chapter/one.xml": """<chapter display_name="Cells"><sequential display_name="Parts">
        <vertical display_name="Walls"><html url_name="gone"/><video url_name="a"/></vertical>
        <vertical><video url_name="b" display_name="Nucleus" youtube="0.75:slow,1.00:yt"/></vertical>
        </sequential></chapter>""",
    "video/a.xml": """<video display_name="Video" transcripts='{"en": "en.srt", "es": "es.srt"}'/>""",
    "drafts/video/c.xml": '<video display_name="Draft"/>',
    "static/en.srt": SRT.format("Hello"),
    "static/es.srt": SRT.format("Hola"),
    "static/subs_yt.srt.sjson": '{"text": ["Older", "style"]}',
}


@pytest.fixture(params=["directory", "archive"])
def make_export(request, write_file, tmp_path):
    def write_export(changes):
        for name, text in (FILES | changes).items():
            write_file(f"course/{name}", text)
        if request.param == "directory":
            return tmp_path / "course"
        with tarfile.open(tmp_path / "course.tar.gz", "w:gz") as archive:
            archive.add(tmp_path / "course", "./course")
        return tmp_path / "course.tar.gz"

    return write_export


def test_reads_one_unit_per_video(make_export):
    catalog = read_catalog([make_export({})])
    assert catalog.units[["id", "title", "description", "transcript", "course"]].to_numpy().tolist() == [
        ["a", "Walls", "Cells\nParts", "Hola", "Biology / Cells"],
        ["b", "Nucleus", "Cells\nParts", "Older style", "Biology / Cells"],
    ]
    assert "drafts/video/c.xml" in catalog.notes[0]


def test_ignores_files_outside_export(make_export, write_file, tmp_path):
    outside = write_file("outside.srt", SRT.format("Private"))
    (tmp_path / "course/static").mkdir(parents=True)
    (tmp_path / "course/static/link.srt").symlink_to(outside)
    tracks = "".join(
        f'<transcript language="{src}" src="{src}"/>' for src in ("../../outside.srt", outside, "link.srt")
    )
    path = make_export({"video/a.xml": f"<video>{tracks}</video>"})
    catalog = read_catalog([path])
    assert catalog.units["transcript"][0] == ""
    assert "link.srt" in catalog.notes[-1]
    assert outside not in [file.resolve() for file in list_input_files([path])]


def test_pointer_cycle_terminates(make_export):
    chapter = '<chapter display_name="Cells"><chapter url_name="one"/><video url_name="a"/></chapter>'
    assert len(read_catalog([make_export({"chapter/one.xml": chapter})])) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE v [<!ENTITY e "x">]><video display_name="&e;"/>', "one.xml declares XML entities"),
        ("<chapter>\n<video", "one.xml is corrupt.*line 2"),
        ("<vertical>" * 200 + "</vertical>" * 200, "nesting limit"),
    ],
)
def test_rejects_invalid_xml(make_export, text, cause):
    with pytest.raises(InputError, match=cause):
        read_catalog([make_export({"chapter/one.xml": text})])


def test_rejects_oversized_member_by_header(write_file):
    member = tarfile.TarInfo("course/static/clip.mp4")
    member.size = 10**11
    with pytest.raises(InputError, match="limit of 20 GB"):
        read_catalog([write_file("course.tar.gz", gzip.compress(member.tobuf() + bytes(20_000)))])
