import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microclust.corpora import (
    Columns,
    join_results,
    read_catalog,
    read_table,
    write_csv,
)


def to_csv_bytes(frame, **options):
    file = io.BytesIO()
    write_csv(frame, file, **options)
    return file.getvalue()


def make_results(catalog, name="Biology"):
    return catalog.units[["id"]].assign(cluster=1, cluster_name=name, confidence=0.5, words="cell", note="")


def test_write_csv_escapes_formulas_but_not_numbers():
    frame = pd.DataFrame({"=a": ["=1+1", "-1.5", "é"], "n": [-1.5, None, 2], "k": pd.array([1, None, -3], "Int64")})
    rows = '"\'=1+1",-1.5,1\n"-1.5",,\n"é",2,-3\n'
    assert to_csv_bytes(frame).decode() == '\ufeff"\'=a","n","k"\n' + rows
    assert to_csv_bytes(frame, header=False).decode() == rows


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text("'=+-@\t\r\n \",;a1é\ufeff", max_size=5), min_size=1, max_size=8))
def test_csv_round_trip_preserves_text(tmp_path_factory, cells):
    frame = pd.DataFrame({"id": "x", "title": cells, "@odd": cells})
    path = tmp_path_factory.getbasetemp() / "round.csv"
    path.write_bytes(to_csv_bytes(frame))
    assert read_table(path).to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize("write", [to_csv_bytes, pd.DataFrame.to_parquet])
def test_result_round_trip_preserves_units(write_file, write):
    paths = [
        write_file("a.csv", "id,Video title,topic,note\n-Ab3x,=Cells,bio,mine\n007,Ions,chem,\n,No id,,\n"),
        write_file("b.csv", "name,summary,url\nWaves,Of light,https://example.org/w\n"),
        write_file("c.info.json", '{"id": "1e5", "title": "Sets", "extractor": "x", "playlist": "Logic"}'),
    ]
    first = read_catalog(paths, Columns(truth="topic"))
    written = join_results(first.table, make_results(first))
    assert written["note_input"][0] == "mine"
    path = write_file("units.csv" if write is to_csv_bytes else "units.parquet", write(written))
    reread = read_catalog([path], Columns(truth="topic"))
    pd.testing.assert_frame_equal(reread.units, first.units)

    rewritten = join_results(reread.table, make_results(reread, "Other"))
    assert list(rewritten) == list(written)
    assert set(rewritten["cluster_name"]) == {"Other"}
    assert set(read_catalog([path], Columns(labels="cluster_name")).units["label"]) == {"Biology"}


def test_join_does_not_duplicate_equal_id(write_file):
    catalog = read_catalog([write_file("a.csv", "id,title,cluster\n1,Cells,mine\n")])
    names = ["id", "title", "cluster_input", "cluster", "cluster_name", "confidence", "words", "note"]
    assert list(join_results(catalog.table, make_results(catalog))) == names


def test_join_keeps_input_note_column_with_earlier_results(write_file):
    old = read_catalog([write_file("a.csv", "id,title\n1,Cells\n")])
    paths = [
        write_file("units.csv", to_csv_bytes(join_results(old.table, make_results(old)))),
        write_file("b.csv", "title,note\nIons,mine\n"),
    ]
    both = read_catalog(paths)
    assert join_results(both.table, make_results(both))["note_input"].tolist() == ["", "mine"]
