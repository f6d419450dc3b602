import numpy as np
from scipy import sparse

from microclust.clustering import SimilarityVectors, find_most_similar, normalize_rows


def test_similar_units_for_id_text_and_all_units(cli_runner):
    cli_runner.run_catalog(cli_runner.sample.replace({"v0002": "-Ab3x"}))
    cli_runner.invoke("similar", "out", "--top", 3, "--out", "all.csv")
    table, subjects = cli_runner.read_table("all.csv"), cli_runner.read_units()["subject"]
    assert table.groupby("id").size().max() == 3
    assert (table["id"] != table["similar_id"]).all()
    assert (subjects[table["id"]].to_numpy() == subjects[table["similar_id"]].to_numpy()).mean() > 0.75
    cli_runner.invoke("similar", "out", "-Ab3x", "--top", 3, "--out", "one.csv")
    assert cli_runner.read_table("one.csv")["id"].tolist() == table["similar_id"][table["id"] == "'-Ab3x"].tolist()
    assert "Sourdough" in cli_runner.invoke("similar", "out", "baking", "bread", "--top", 3)
    for query, cause in (("v9999", "No unit has the id"), ("the of and", "no words"), ("", "--out")):
        assert cause in cli_runner.invoke("similar", "out", query, exit_code=2)


def test_approximate_search_finds_most_nearest_neighbours():
    rng = np.random.default_rng(0)
    dense = normalize_rows(rng.normal(size=(300, 32))[rng.integers(300, size=6000)] + rng.normal(0, 0.5, (6000, 32)))
    vectors = SimilarityVectors(sparse.csr_array((6000, 1), dtype=np.float32), dense.astype(np.float32))
    assert (find_most_similar(vectors, 1)["other"] == (dense @ dense.T - 2 * np.eye(6000)).argmax(axis=1)).mean() > 0.9
