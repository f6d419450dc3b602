import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from microclust.selection import AdaptiveBBPSO, _profiles
from microclust.selection.selectors import _bbpso

parametrize_fitness = pytest.mark.parametrize("fitness", ["coverage", "paper"])


@pytest.fixture
def table():
    """Three classes separated by the first 3 of 12 features."""
    X = np.random.default_rng(0).random((150, 12))
    X[np.arange(150), np.arange(150) % 3] += 4
    return X


@pytest.fixture
def terms():
    rng = np.random.default_rng(0)
    return {
        "X": sparse.eye_array(400, format="csr"),
        "profiles": rng.normal(size=(400, 8)).astype(np.float32),
        "weights": rng.exponential(size=400),
    }


def test_estimator_checks_with_paper_fitness():
    check_estimator(AdaptiveBBPSO(fitness="paper", max_generations=3), on_skip=None)


def test_selection_invariant_to_scale_offset_and_sign(table):
    fitted = AdaptiveBBPSO(3).fit(table)
    assert fitted.get_support(indices=True).tolist() == [0, 1, 2]
    converted = AdaptiveBBPSO(3).fit((table + 1000) * (-10.0) ** np.arange(12))
    np.testing.assert_allclose(converted.scores_, fitted.scores_, atol=1e-6)


def test_profiles_derived_from_row_sample(table, monkeypatch):
    monkeypatch.setattr(_profiles, "MAX_SAMPLE_SIZE", 100)
    rare = np.eye(150)[:, :4]
    assert AdaptiveBBPSO(3).fit(np.c_[table, rare]).get_support(indices=True).tolist() == [0, 1, 2]


def test_selects_one_term_per_subject():
    rng = np.random.default_rng(0)
    is_subject_term = np.arange(200)[:, None] % 4 == np.arange(100) // 10  # the last 60 terms belong to no subject
    X = sparse.csr_array(rng.random((200, 100)) < np.where(is_subject_term, 0.5, 0.02))
    assert (AdaptiveBBPSO(4).fit(X).get_support(indices=True) // 10).tolist() == [0, 1, 2, 3]


def test_improves_on_greedy_and_stops_when_stalled(terms):
    fitted = AdaptiveBBPSO(20).fit(**terms)
    best = fitted.history_["best"]
    assert fitted.fitness_ == best[-1] < best[1] < fitted.greedy_fitness_
    assert (np.diff(best) <= 0).all()
    assert (best <= fitted.history_["mean"]).all()
    assert len(best) < 100


def test_mutation_adapts_unless_fixed(terms):
    adaptive = AdaptiveBBPSO(20).fit(**terms).history_["mutation"]
    assert 0.1 <= adaptive.min() < adaptive.max() == 0.7
    assert (AdaptiveBBPSO(20, mutation=0.5).fit(**terms).history_["mutation"] == 0.5).all()


def test_paper_fitness_runs_all_generations_and_selects_size(table):
    fitted = AdaptiveBBPSO(fitness="paper", max_generations=40).fit(table)
    assert len(fitted.history_) == 41
    assert 2 <= fitted.get_support().sum() == (fitted.scores_ >= 1).sum()


@pytest.mark.parametrize("size", [5, 10, 15])
def test_zero_weight_features_selected_last(terms, size):
    terms["weights"][:390] = 0
    kept = AdaptiveBBPSO(size).fit(**terms).get_support()
    assert (kept.sum(), kept[390:].sum()) == (size, min(size, 10))


@pytest.mark.parametrize(("size", "max_rank"), [(10, 50), (100, 125), (399, 400), (400, 400)])
def test_search_limited_to_shortlist(terms, monkeypatch, size, max_rank):
    monkeypatch.setattr(_bbpso, "SHORTLIST", 50)
    is_selected = AdaptiveBBPSO(size).fit(**terms).scores_ >= 1
    assert is_selected.sum() == is_selected[np.argsort(-terms["weights"])[:max_rank]].sum() == size


@parametrize_fitness
def test_result_independent_of_thread_count(fitness):
    X, fits = np.random.default_rng(0).normal(size=(300, 200)).cumsum(axis=1), []
    for thread_count in (1, 3):
        with threadpool_limits(thread_count):
            fits.append(AdaptiveBBPSO(20, fitness=fitness, max_generations=20).fit(X))
    assert (fits[0].scores_ == fits[1].scores_).all()
    assert (fits[0].history_ == fits[1].history_).all()


@parametrize_fitness
@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("shape", [(2, 1), (2, 5), (30, 2)])
def test_small_matrix_with_large_values_and_constant_column(fitness, container, shape):
    X = np.c_[np.ones(shape[0]), np.random.default_rng(0).normal(size=shape) * 1e300]
    fitted = AdaptiveBBPSO(fitness=fitness, n_particles=1, max_generations=3).fit(container(X))
    assert np.isfinite(fitted.scores_).all()
    assert fitted.order_[-1] == 0
    assert fitted.get_support().any()


@pytest.mark.parametrize(
    "setting",
    [{"fitness": "cover"}, {"mutation": 0}, {"mutation": "fixed"}, {"n_particles": 0}, {"max_generations": -1}],
)
def test_invalid_parameter_raises(table, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        AdaptiveBBPSO(**setting).fit(table)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": None}, "both"),
        ({"weights": np.ones(3)}, "400 columns"),
        ({"weights": -np.ones(400)}, "Negative.*weights"),
        ({"profiles": np.full((400, 2), np.nan)}, "profiles contains NaN"),
    ],
)
def test_invalid_profiles_or_weights_raise(terms, change, message):
    with pytest.raises(ValueError, match=message):
        AdaptiveBBPSO().fit(**terms | change)


def test_paper_fitness_rejects_too_many_features():
    with pytest.raises(ValueError, match="at most 100,000"):
        AdaptiveBBPSO(fitness="paper").fit(sparse.eye_array(100_001))
