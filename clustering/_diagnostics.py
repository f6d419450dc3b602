"""Statistics of a fit, for the report."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .. import selection
from ..common import single_threaded
from ._algebra import project_pca
from ._features import Features
from ._graph import compute_clarity, propagate_values

if TYPE_CHECKING:
    from ._key_terms import KeyTerms

MIN_CLARITY = 0.6  # random words reach up to this clarity
MAX_KEY_TERM_COUNT = 300
MAX_FOLDED_TERM_COUNT = 3000
MAX_FOLDED_TERMS_PER_KEY_TERM = 8
MAP_DIMENSIONS = 32


@dataclass
class FitDiagnostics:
    """Statistics of the fit of one language. The field names are keys in model.json."""

    language: str
    units: int  # the count of distinct training texts
    vocabulary: int  # the count of terms
    key_terms: dict[str, list[str]]  # the top key terms, each with the top terms that were folded into it
    swarm: dict[str, list[float]]  # "best", "mean" and "mutation" by generation; empty for other selectors
    scores: dict[int, float]  # by cluster count; empty unless the count was estimated
    clarity: float  # see `compute_clarity`
    selected: int = 0  # the count of all key terms


@single_threaded
def compute_diagnostics(
    features: Features, key_terms: KeyTerms, fold: bool, labels: np.ndarray, scores: dict[int, float]
) -> FitDiagnostics:
    """Summarize a fit with the cluster `labels`, shape (n_units,), and the `scores` of the cluster counts."""
    history, columns = getattr(key_terms.selector, "history_", None), key_terms.columns
    return FitDiagnostics(
        language=features.corpus.language,
        units=len(features),
        vocabulary=len(features.profiles),
        key_terms={} if columns is None else _list_folded_terms(features, columns, fold),
        swarm={} if history is None else {name: history[name].round(6).tolist() for name in history.dtype.names},
        scores=scores,
        clarity=compute_clarity(features.transitions, labels),
        selected=0 if columns is None else len(columns),
    )


@single_threaded
def compute_map_vectors(features: Features) -> np.ndarray:
    """Return smoothed float16 coordinates for the report's map, shape (n_units, at most MAP_DIMENSIONS)."""
    smoothed = propagate_values(features.components[:, :64], features.transitions, damping=0.8, steps=5)
    return project_pca(smoothed, MAP_DIMENSIONS).astype(np.float16)


def _list_folded_terms(features: Features, columns: np.ndarray, fold: bool) -> dict[str, list[str]]:
    surface_forms = features.corpus.vectorizer.surface_forms
    ranked = np.argsort(-features.term_weights, kind="stable")
    is_key_term = np.isin(ranked, columns)
    kept, dropped = ranked[is_key_term], ranked[~is_key_term][: MAX_FOLDED_TERM_COUNT if fold else 0]
    terms = np.r_[kept, dropped]
    weights = selection.fold_matrix(features.profiles[terms], features.topicality[terms], np.arange(len(kept)))
    nearest = weights[len(kept) :].argmax(axis=1)
    return {
        str(surface_forms[term]): surface_forms[dropped[nearest == index][:MAX_FOLDED_TERMS_PER_KEY_TERM]].tolist()
        for index, term in enumerate(kept[:MAX_KEY_TERM_COUNT])
    }
