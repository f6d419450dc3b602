import pytest

from microclust.common import InputError
from microclust.corpora import Columns, read_catalog
from tests.corpora.samples import IDS, TITLES, make_csv, read_fields


def test_aligns_differently_named_columns(write_file):
    first, second = (
        write_file("a.csv", "id,title,Level\n1,Cells,x\n"),
        write_file("b.csv", "Video ID,Video title,level\n2,Ions,y\n"),
    )
    catalog = read_catalog([first, second], Columns(labels="LEVEL"))
    assert catalog.table.to_dict("list") == {
        "id": ["1", "2"],
        "title": ["Cells", "Ions"],
        "Level": ["x", "y"],
        "source": ["a", "b"],
    }
    assert catalog.units["label"].tolist() == ["x", "y"]


@pytest.mark.parametrize("options", [{}, {"text": ("Título del vídeo",)}])
def test_skips_side_tables(write_file, tmp_path, options):
    columns = {"Contenido": IDS, "Título del vídeo": TITLES}
    write_file("Datos de la tabla.csv", make_csv(**columns, Visualizaciones=7))
    write_file(
        "Datos del gráfico.csv",
        make_csv(Fecha="2026-01-01", **{name: cells[:2] * 9 for name, cells in columns.items()}),
    )
    write_file("Totales.csv", make_csv(Fecha=["2026-01-01"], Visualizaciones=42))
    write_file("comments.csv", make_csv(**{"Video ID": IDS[:2], "Text": "Thank you, this helped me."}))
    write_file("channel.csv", make_csv(**{"Channel ID": ["UC1"], "Channel Title (Original)": "Evening classes"}))
    assert read_fields(tmp_path, "id", "title", **options) == [list(pair) for pair in zip(IDS, TITLES, strict=True)]
    assert "source" not in read_catalog(tmp_path).table


def test_keeps_tables_with_overlapping_numeric_ids(write_file, tmp_path):
    write_file("one.csv", make_csv(id=range(6), title=TITLES, source="mine"))
    write_file("two.csv", make_csv(id=range(2), name=["Ions", "Cells"], level=1))
    catalog = read_catalog(tmp_path)
    assert catalog.table["source"].tolist() == ["one"] * 6 + ["two"] * 2
    assert catalog.table["source_input"].tolist() == ["mine"] * 6 + [""] * 2


def test_ambiguous_table_is_not_a_side_table(write_file, tmp_path):
    write_file("one.csv", make_csv(title=["Ions"]))
    write_file("two.csv", make_csv(title_en=TITLES, title_fr=TITLES[::-1]))
    with pytest.raises(InputError, match=r"two\.csv"):
        read_catalog(tmp_path)
