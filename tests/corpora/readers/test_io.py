import pytest

from microclust.common import InputError
from microclust.corpora import read_catalog
from tests.corpora.samples import read_units


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("线性代数与概率论基础", "gbk"),
        ("線形代数の基礎", "cp932"),
        ("Линейная алгебра", "cp1251"),
        ("It’s a café", "cp1252"),
    ],
)
def test_detects_encoding_after_long_ascii_prefix(write_file, title, encoding):
    text = "id,title\n" + f"1,{'plain words ' * 100}\n" * 1000 + f"2,{title}\n"
    assert read_units(write_file("late.csv", text.encode(encoding)))[-1][1] == title


@pytest.mark.parametrize(("title", "encoding"), [("Да", "cp1251"), ("数学", "shift_jis"), ("Łódź", "iso-8859-2")])
def test_guessed_encoding_is_reported_and_overridable(write_file, title, encoding):
    old, new = (write_file(f"{name}.csv", f"title\n{title}\n".encode(name)) for name in (encoding, "utf-8"))
    assert "--encoding" in read_catalog(old).notes[0]
    catalog = read_catalog([old, new], encoding=encoding)
    assert (catalog.units["title"].tolist(), catalog.notes) == ([title, title], [])
    with pytest.raises(InputError, match="Unknown --encoding 'base64'"):
        read_catalog(old, encoding="base64")
