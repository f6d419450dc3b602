import pytest

from tests.corpora.samples import TITLES, read_fields


def test_title_from_front_matter_heading_or_file_name(write_file, tmp_path):
    write_file("a.md", "---\r\ntitle: 'Cells: a tour'\r\ntags: [dna, rna]\r\n---\r\nBody")
    write_file("b.md", "# Learn C#\n\nBody")
    write_file("c_d.txt", "Name, then verb.\nBody")
    assert read_fields([tmp_path], "id", "title", "description", "transcript") == [
        ["a", "Cells: a tour", "dna, rna", "Body"],
        ["b", "Learn C#", "", "Body"],
        ["c_d", "c d", "", "Name, then verb.\nBody"],
    ]


@pytest.mark.parametrize("template", ["{}", "title\n{}", "\n{}\n\n"])
def test_single_file_of_short_lines_is_title_list(write_file, template):
    assert read_fields(write_file("a.txt", template.format("\n".join(TITLES))), "title") == [
        [title] for title in TITLES
    ]


def test_wrapped_prose_is_one_unit(write_file):
    assert (
        len(read_fields(write_file("a.txt", "Cells divide in\ntwo. They grow\nfirst.\nThen they rest."), "title")) == 1
    )
