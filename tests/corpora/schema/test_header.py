import pytest

from microclust.corpora import read_catalog
from tests.corpora.samples import read_units


def test_reports_skipped_rows(write_file):
    text = "My channel\n\nContent,Video title,Views\nTotal,,12\n-aaaaaaaaaa,Cells,5\nContent,Video title,Views\n"
    catalog = read_catalog([write_file("studio.csv", text + "bbbbbbbbbbb,Ions,7")])
    assert catalog.units["id"].tolist() == ["-aaaaaaaaaa", "bbbbbbbbbbb"]
    assert catalog.columns == {"id": ["Content"], "title": ["Video title"]}
    for word in ("My channel", "Total row", "1 empty row", "repeated header"):
        assert any(word in note for note in catalog.notes)


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("title,type\nOverview,video\nSummary,text\n", ["Overview", "Summary"]),
        ("id,title\n1,Total\n2,Title\n3,Total\n", ["Total", "Title", "Total"]),
        ("title\nRings, fields\nName\nTotal\n", ["Rings, fields", "Name", "Total"]),
        ('id\ttitle\n1\t"Hamlet" explained\n2\tThe 12" ruler\n', ['"Hamlet" explained', 'The 12" ruler']),
        ("My lessons\ntitle\nCells\n", ["Cells"]),
        ("Title,My export\nid,title\n1,Cells\n", ["Cells"]),
        ("title,type\nName,text\nTitle,video\n", ["Name", "Title"]),
        (",title,type\n0,Overview,video\n1,Title,text\n", ["Overview", "Title"]),
        ("title,,type\nCells,,\nName,x,text\n", ["Cells", "Name"]),
        ("type,title,\nvideo,Overview,0\nvideo,Name,1\n", ["Overview", "Name"]),
        ("Course name,Biology,\ntitle,description,url\nCells,,\n", ["Cells"]),
        ("title,id\n'=quoted,1\n", ["'=quoted"]),
    ],
)
def test_units_are_not_mistaken_for_header_or_totals(write_file, text, titles):
    assert [row[1] for row in read_units(write_file("a.csv", text))] == titles
