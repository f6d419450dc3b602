import pytest

from microclust.common import InputError
from microclust.corpora import TaxonomyEntry, read_taxonomy

EXPECTED_PATHS = [("Maths",), ("Maths", "Algebra"), ("Maths", "Algebra", "Vectors"), ("Café art",)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Maths\n  Algebra\n    Vectors\n\nCafé art\n"),
        ("a.txt", "name\r\nMaths\r\n\tAlgebra > Vectors\r\nCafé  art"),
        ("a.md", "- Maths\n    - Algebra\n        * Vectors\n- Café art"),
        ("a.txt", "Maths>Algebra > Vectors\nCafé art\nCafé art"),
        ("a.csv", "Our subjects\nName;Parent\nVectors;algebra\nAlgebra;Maths\n;\nCafé art;"),
        ("a.txt", "name\tparent\nMaths\t\nVectors\tMaths > Algebra\nCafé art\t"),
        ("a.json", '[{"name": "Maths > Algebra > Vectors"}, {"name": "Café art"}]'),
    ],
)
def test_equivalent_formats_give_same_paths(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8-sig")
    assert [entry.path for entry in read_taxonomy(tmp_path / name)] == EXPECTED_PATHS


def test_parent_resolved_by_code(tmp_path):
    (tmp_path / "a.csv").write_text("code,name,parent,description\n01,Maths,,\n02,Basics,01,Sums\n03,Basics,,")
    assert read_taxonomy(tmp_path / "a.csv")[1:] == [
        TaxonomyEntry(("Maths", "Basics"), "Sums", "02"),
        TaxonomyEntry(("Basics",), "", "03"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Maths\nArt", "no column 'name'"),
        ("name,parent\nA,B\nB,A", "form a cycle"),
        ("name,parent\nMathematics,\nAlgebra,Mathematcs", "Is it 'Mathematics'"),
        ("name,parent\nA,\nB,\nC,A\nC,B\nD,C", "ambiguous parent"),
        ("name,code\nA,1\nB,1", "to several names"),
        ("name,code\nA,1\n,2", "without a name"),
        pytest.param("name\n" + "\n".join(f"n{number}" for number in range(2001)), "limit", id="too many"),
    ],
)
def test_invalid_taxonomy_error_names_cause(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_taxonomy(tmp_path / "a.csv")
