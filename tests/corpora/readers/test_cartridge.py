import pytest

from microclust.corpora import read_catalog
from tests.corpora.samples import CARTRIDGE, make_zip


@pytest.mark.parametrize("name", ["course.imscc", "course.zip", "course"])
def test_reads_one_unit_per_published_resource(write_file, tmp_path, name):
    write_file("outside.html", "<p>Not in the course</p>")
    if "." in name:
        write_file(name, make_zip(CARTRIDGE))
    else:
        for file, text in CARTRIDGE.items():
            write_file(f"{name}/{file}", text)
    catalog = read_catalog(tmp_path / name)
    assert catalog.units[["id", "title", "description", "link", "course"]].to_numpy().tolist() == [
        ["page", "Cells", "They divide & grow", "", "Biology / Week 1"],
        ["link", "Ions", "", "https://example.org/ions", "Biology / Week 1"],
        ["talk", "Your cells", "Tell us", "", "Biology / Week 1"],
        ["outside", "Secrets", "", "", "Biology / Week 1"],
        ["unlisted", "Genes", "Inherited", "", "Biology"],
    ]
    assert all(word in " ".join(catalog.notes) for word in ("Draft", "../outside.html"))
