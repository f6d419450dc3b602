"""Selection of the key terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags

from .. import selection
from ..common import InputError, single_threaded
from ._algebra import normalize_rows
from ._features import Features

MIN_TERM_COUNT = 20
MAX_TERM_COUNT = 150
EXTRA_TERM_COUNT = 10  # in addition to one term per cluster
DENSITY_EXPONENT = 2
DENSITY_SAMPLE_SIZE = 500  # the density is estimated from this many top terms


@dataclass(frozen=True)
class KeyTerms:
    """The selected TF-IDF columns and the fitted selector. Both are None if all terms are kept."""

    columns: np.ndarray | None = None
    selector: Any = None


def get_default_term_count(n_units: int, k: int | None, fold: bool = True) -> int:
    """Return the default number of key terms. Few are needed with the fold and a known cluster count `k`."""
    if fold and k:
        return k + EXTRA_TERM_COUNT
    return max(int(np.clip(1.5 * n_units**0.5, MIN_TERM_COUNT, MAX_TERM_COUNT)), 2 * (k or 0))


def get_candidate_terms(features: Features, term_count: int | None = None) -> np.ndarray:
    """Return the columns of terms in two or more units, or of all terms if those are too few for `term_count`."""
    frequency = features.corpus.frequency
    recurring = np.flatnonzero(frequency > 1)
    return recurring if len(recurring) >= max(term_count or 0, MIN_TERM_COUNT) else np.flatnonzero(frequency)


@single_threaded
def select_terms(
    features: Features,
    selector: Any,
    term_count: int | None,
    k: int | None,
    labels: np.ndarray,
    seed: int,
    fold: bool = True,
) -> KeyTerms:
    """Select `term_count` key terms (None for the default) with a selector name or a scikit-learn selector.

    `k` is the cluster count, if known. `labels`, shape (n_units,), has -1 for unlabeled units.
    """
    if term_count is None and selector != "abbpso-paper":  # that selector determines the count itself
        term_count = get_default_term_count(len(features), k, fold)
    estimator = selection.make_selector(selector, term_count, k, seed) if isinstance(selector, str) else clone(selector)
    if estimator is None:
        return KeyTerms()
    columns = get_candidate_terms(features, term_count)
    tfidf, is_labeled = features.corpus.tfidf[:, columns], labels >= 0
    if isinstance(estimator, selection.AdaptiveBBPSO):
        estimator.fit(tfidf, profiles=features.profiles[columns], weights=_compute_coverage_weights(features, columns))
    elif not (get_tags(estimator).target_tags.required or hasattr(estimator, "score_func")):
        estimator.fit(tfidf)
    elif len(np.unique(labels[is_labeled])) < 2:
        raise InputError(f"The selector {selector} needs labels of at least two subjects. Pass them with --labels.")
    elif getattr(estimator, "needs_labels", False):  # microclust's semi-supervised selectors accept -1
        estimator.fit(tfidf, labels)
    else:
        estimator.fit(tfidf[is_labeled], labels[is_labeled])
    if not estimator.get_support().any():
        raise InputError(f"The selector {selector} selected none of the {len(columns)} candidate terms.")
    return KeyTerms(columns[estimator.get_support()], estimator)


def _compute_coverage_weights(features: Features, columns: np.ndarray) -> np.ndarray:
    """Return the term weights divided by a kernel density estimate, so that small subjects also get key terms."""
    weights = features.term_weights[columns]
    top = np.argsort(-weights, kind="stable")[: selection.SHORTLIST]
    sample = slice(DENSITY_SAMPLE_SIZE)
    sample_weights = weights[top[sample]] / weights[top[sample]].sum()
    neighborhoods = features.transitions @ features.semantic_vectors
    term_vectors = normalize_rows(features.corpus.tfidf[:, columns[top]].T @ neighborhoods)
    distances = 1 - term_vectors @ term_vectors[sample].T
    bandwidth = max(float(sample_weights @ distances[sample] @ sample_weights), 1e-3)
    density = np.exp(-distances / bandwidth) @ sample_weights
    weights[top] /= density.clip(max=1) ** DENSITY_EXPONENT
    return weights
