import pytest

from microclust.common import InputError
from microclust.corpora import list_input_files, read_catalog
from tests.corpora.samples import SRT, read_fields


def test_dotted_name_is_not_a_language_tag(write_file, tmp_path):
    for name in ("intro.js.srt", "intro.py.srt", "week2/intro.js.srt"):
        write_file(name, SRT)
    assert read_fields([tmp_path], "id") == [["intro.js"], ["intro.py"], ["week2/intro.js"]]


def test_directory_skips_non_input_files(write_file, tmp_path):
    expected = [write_file(name, "title\nCells\n") for name in ("a.csv", "b/c.csv")]
    for name in (".hidden.csv", "~$a.xlsx", "out/units.csv", "out/.microclust/x", "README.md", "clip.mp4"):
        write_file(name, "title\nIons\n")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert list_input_files([tmp_path, expected[0]]) == expected
    catalog = read_catalog([tmp_path])
    assert catalog.units["title"].tolist() == ["Cells", "Cells"]
    assert all(name in catalog.notes[0] for name in ("out", "README.md", "clip.mp4"))


def test_rejects_missing_or_empty_input(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_catalog([tmp_path / "a.csv"])
    with pytest.raises(InputError, match="no files to read"):
        read_catalog([tmp_path])
