import numpy as np
import pandas as pd
import pytest

from microclust.selection import LaplacianScore, SemiSupervisedReliefF, score_columns


@pytest.fixture
def table():
    """Three interleaved groups, separated by `price`, `length` and `level`."""
    rng, group = np.random.default_rng(0), np.arange(90) % 3
    return pd.DataFrame(
        {
            "price": [f"{value:.2f}" for value in 900 * group + rng.normal(600, 60, 90)],
            "length": [f"{value:.2f}" for value in group + rng.normal(0, 0.1, 90)],
            "level": np.array(["low", "mid", "high"])[group],
            "views": rng.integers(500, 10**7, 90).astype(str),
            "noise": [f"{value:.2f}" for value in rng.normal(size=90)],
        }
    )


def compute_scores(table, labels=None):
    return score_columns(table, SemiSupervisedReliefF() if labels is not None else LaplacianScore(), labels)["score"]


def test_selection_invariant_to_scale(table):
    result = score_columns(table, LaplacianScore(3))
    assert result.columns.tolist() == ["feature", "score", "selected"]
    assert result["feature"][result["selected"]].tolist() == ["price", "length", "level"]


@pytest.mark.parametrize(
    ("thousands", "decimal", "sign"),
    [(",", ".", "$"), (".", ",", "€ "), ("", ",", ""), ("\xa0", ",", " "), ("'", ".", "")],
)
def test_localized_number_formats(table, thousands, decimal, sign):
    marks, formatted = str.maketrans({",": thousands, ".": decimal}), table.copy()
    for name, style in {"price": ",.2f", "length": ".2f", "noise": ".2f", "views": ",.0f"}.items():
        formatted[name] = [sign + format(float(cell), style).translate(marks) for cell in table[name]]
    np.testing.assert_allclose(compute_scores(formatted), compute_scores(table))


@pytest.mark.parametrize(
    ("cells", "other", "expected_cells"),
    [
        (["1,200", "950", "3,400"], "0.5", ["1200", "950", "3400"]),
        (["1,200", "950", "3,400"], "0,5", ["1.2", "950", "3.4"]),
        (["1.200", "950", "3.400"], "0,5", ["1200", "950", "3400"]),
        (["1,200", "9,500", "3,400"], "5", ["12", "95", "34"]),
        (["1.125", "2", "3.375"], "5", ["1.125", "2.0", "3.375"]),
        (["12,34,567", "1E3", "−5"], "5", ["1234567", "1000", "-5"]),
    ],
)
def test_ambiguous_decimal_mark_inferred(cells, other, expected_cells):
    def make_table(cells, other):
        return pd.DataFrame({"a": cells * 2, "b": [other, "1", "2", "3", "9", "4"]})

    np.testing.assert_allclose(
        compute_scores(make_table(cells, other)), compute_scores(make_table(expected_cells, other.replace(",", ".")))
    )


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,200", "950", "3,400"], "'size', '1,200' could contain"),
        (["1.200", "950", "3.400"], "'size', '1.200' could contain"),
        (["1,5", "2.5", "3"], "'size' mixes decimal commas and points"),
        ([*(str(i * i) for i in range(30)), "1O0"], "'size' is numeric but contains '1o0'"),
    ],
)
def test_unparsable_numeric_column_raises(cells, message):
    with pytest.raises(ValueError, match=message):
        compute_scores(pd.DataFrame({"size": cells}))


@pytest.mark.parametrize("missing_value", ["?", " NA ", "n/a", "NULL", None])
def test_missing_values_empty_rows_and_case_normalized(table, missing_value):
    table.loc[::7, ["price", "level"]] = ""
    unnormalized = table.replace("", missing_value).assign(
        level=lambda t: t["level"].where(t.index < 40, t["level"].str.upper())
    )
    unnormalized.loc[90] = ""
    np.testing.assert_allclose(compute_scores(unnormalized), compute_scores(table))


def test_missing_number_imputed_with_median(table):
    with_missing = table.assign(price=table["price"].mask(table.index < 5, "-"))
    imputed = table.assign(price=table["price"].mask(table.index < 5, str(table["price"][5:].astype(float).median())))
    np.testing.assert_allclose(compute_scores(with_missing), compute_scores(imputed))


def test_scores_invariant_to_category_names(table):
    renamed = table.assign(level=table["level"].map({"low": "z", "mid": "none", "high": "?"}))
    np.testing.assert_allclose(compute_scores(renamed), compute_scores(table))


def test_identifiers_rank_last_when_sorted_by_class(table):
    table = table.sort_values("level")
    ids = {"n": np.arange(90), "userId": np.arange(90) ** 2, "link": [f"/v/{i}" for i in range(90)], "empty": ""}
    result = compute_scores(table.assign(**ids).astype(str), table["level"])
    assert result[5:].max() < result[:5].min()
    np.testing.assert_allclose(result[:5], compute_scores(table, table["level"]))


def test_measurement_with_identifier_name_retained(table):
    assert (compute_scores(table.rename(columns={"length": "index"})) == compute_scores(table)).all()


def test_partial_labels(table):
    labels = pd.Series(["A", "b", "c", "a ", "B", "c"] * 3 + ["", "?", "-1", None] * 18)
    np.testing.assert_allclose(
        compute_scores(table, labels), compute_scores(table, pd.Series(["a", "b", "c"] * 6 + [""] * 72))
    )
    assert set(compute_scores(table, labels).nlargest(3).index) == {0, 1, 2}


def test_unusable_table_raises(table):
    with pytest.raises(ValueError, match="at least 2 non-empty rows"):
        compute_scores(table[:1])
    with pytest.raises(ValueError, match="nothing to select"):
        compute_scores(pd.DataFrame({"id": list("abc"), "kind": "video"}))
    with pytest.raises(ValueError, match="requires y to be passed"):
        score_columns(table, SemiSupervisedReliefF())


def test_unicode_and_punctuation_variants_equivalent(table):
    labels = pd.Series(["été", "hiver", "mai"] * 30)
    label_variants = labels.mask(labels.index < 3, pd.Series(["e\u0301te\u0301", "Hiver.", "ｍａｉ"]))
    table_variants = table.copy()
    table_variants.loc[0, ["length", "level"]] = table["length"][0].replace("0", "０"), "low."
    assert compute_scores(table_variants, label_variants).equals(compute_scores(table, labels))
