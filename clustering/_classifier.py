"""The hierarchical classifier that assigns units to leaves and detects novel units."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import softmax

from ..common import InputError, single_threaded
from ..textprep import Documents
from ._algebra import build_indicator, dot_rows, encode_one_hot, normalize_rows
from ._features import Features
from ._graph import propagate_values
from ._ridge import fit_ridge

if TYPE_CHECKING:
    from ..textprep import SubjectList  # imports scikit-learn, which loading a saved model must not

PENALTY = 1.0
WORD_VECTOR_WEIGHT = 0.05
INTERCEPT_SCALE = 0.3
TEMPERATURE = 0.15
MIN_RETENTION_PROBABILITY = 0.1  # a reassignable unit leaves a subject whose probability is lower
NOVELTY_QUANTILE = 0.04  # the fraction of the training units below the novelty threshold
MAX_NOVELTY_THRESHOLD = 0.6  # near-duplicates would otherwise raise it until any new wording is novel
LENGTH_PENALTY = 0.04  # long texts are similar to every prototype
BACKGROUND_WEIGHT = 0.35
CHANCE_BACKGROUND_COSINE = 0.3  # of an arbitrary text to its nearest listed subject
EXPLANATION_TERM_COUNT = 3


@dataclass(frozen=True)
class Classifier:
    """A ridge classifier with an output for each leaf of a tree. A branch scores the sum of its leaves.

    A term contributes through its own weights and through its word vector, which generalizes to unseen terms.
    The last output predicts the impurity: the fraction of a unit's neighborhood that is in other subjects.
    """

    term_weights: np.ndarray  # (n_terms, n_leaves + 1)
    dense_weights: np.ndarray  # (n_dimensions, n_leaves + 1): rows for word vectors, embeddings and the intercept
    log_frequencies: np.ndarray  # (n_terms + 1,): the last entry is for unknown terms
    prototypes: np.ndarray  # (n_leaves, 256): each leaf's centroid of pooled word vectors
    novelty_threshold: np.ndarray  # (): units with a lower typicality are novel
    median_similarity: np.ndarray  # (): the median cosine of a training unit to its nearest prototype
    # (1 + n_listed_subjects, 256): their mean vector, then each centered vector. Zero if the list does not apply.
    background: np.ndarray = field(default_factory=lambda: np.zeros((2, 256), np.float16))

    @single_threaded
    def predict_proba(self, documents: Documents, leaf_subjects: np.ndarray) -> np.ndarray:
        """Return probabilities, shape (n_units, n_subjects), given each leaf's subject index; 0 without terms."""
        scores = self._compute_outputs(documents, documents.pool_word_vectors())[:, :-1]
        probabilities = softmax(scores @ build_indicator(leaf_subjects).T / TEMPERATURE, axis=1)
        return probabilities * documents.has_terms[:, None]

    @single_threaded
    def predict(
        self, documents: Documents, leaf_paths: np.ndarray, fixed_paths: np.ndarray, is_reassignable: np.ndarray
    ) -> pd.DataFrame:
        """Assign each unit to a leaf below its fixed path.

        `leaf_paths`, shape (n_leaves, depth), and `fixed_paths`, shape (n_units, depth), list node ids from the top
        of the tree, padded with -1. Units that are `is_reassignable` leave a fixed path whose subject is improbable.

        The result has the columns `leaf` (a row of `leaf_paths`; -1 without terms or without a leaf below the fixed
        path), `confidence`, `second` (the runner-up subject), `words` (the top contributing terms) and `is_novel`.
        """
        has_terms, pooled = documents.has_terms, documents.pool_word_vectors()
        outputs = self._compute_outputs(documents, pooled)
        scores, impurity = outputs[:, :-1], outputs[:, -1].clip(0, 1)
        is_novel, confidence_factor = self._detect_novelty(documents, pooled)

        subjects, leaf_subjects = np.unique(leaf_paths[:, 0], return_inverse=True)
        membership = encode_one_hot(leaf_subjects)
        probabilities = softmax(scores @ membership / TEMPERATURE, axis=1)
        is_improbable = dot_rows(probabilities, subjects == fixed_paths[:, :1]) < MIN_RETENTION_PROBABILITY
        is_released = is_reassignable & has_terms & ~is_novel & is_improbable
        leaves = select_leaves(scores, leaf_paths, np.where(is_released[:, None], -1, fixed_paths))
        leaves = np.where(has_terms, leaves, -1)

        is_assigned = subjects == np.where(leaves >= 0, leaf_paths[leaves, 0], fixed_paths[:, 0])[:, None]
        confidence = np.sqrt(dot_rows(probabilities, is_assigned).clip(0, 1) * (1 - impurity)) * confidence_factor
        alternatives = np.where(is_assigned, -1, probabilities)
        has_alternative = has_terms & (alternatives.max(axis=1) >= 0)
        words = _format_top_terms(documents, self._compute_term_effects(documents, membership), is_assigned)
        return pd.DataFrame(
            {
                "leaf": leaves,
                "confidence": np.where(has_terms, confidence, np.nan),
                "second": np.where(has_alternative, subjects[alternatives.argmax(axis=1)], -1),
                "words": words,
                "is_novel": is_novel,
            }
        )

    def keep_leaves(self, is_kept: np.ndarray) -> Self:
        """Return the classifier with only the outputs of the leaves in a mask of shape (n_leaves,)."""
        columns = np.append(is_kept, True)
        term_weights, dense_weights = self.term_weights[:, columns], self.dense_weights[:, columns]
        return replace(self, term_weights=term_weights, dense_weights=dense_weights)

    def _get_term_weights(self, documents: Documents) -> np.ndarray:
        """Return the rows of `term_weights` for the documents' terms, with zeros for unknown terms."""
        indices = documents.vocabulary_indices
        return self.term_weights[indices].astype(np.float32) * (indices >= 0)[:, None]

    def _compute_outputs(self, documents: Documents, pooled: np.ndarray) -> np.ndarray:
        expected_width, width = len(self.dense_weights) - pooled.shape[1] - 1, documents.embeddings.shape[1]
        if width != expected_width:
            raise InputError(
                f"The model expects embeddings with {expected_width} dimensions; got {width}. "
                "Pass the --embeddings that it was fitted with, or run with --refit."
            )
        dense = _stack_dense_features(pooled, documents.embeddings)
        return documents.tfidf @ self._get_term_weights(documents) + dense @ self.dense_weights

    def _detect_novelty(self, documents: Documents, pooled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a mask of the novel units, and a factor in [0, 1] that lowers the confidence of outliers."""
        log_frequencies = self.log_frequencies[documents.vocabulary_indices]
        pooled, mean = normalize_rows(pooled), self.background[0]
        cosines = normalize_rows(pooled - mean) @ normalize_rows(self.prototypes - mean).T
        typicality = _compute_typicality(documents.tfidf, log_frequencies, cosines)
        is_atypical = typicality - _compute_background_penalty(pooled, self.background) < self.novelty_threshold
        factor = ((pooled @ self.prototypes.T).max(axis=1) / max(self.median_similarity, 1e-3)).clip(0, 1) ** 2
        # The factor is halved for a unit that shares no term with another unit.
        is_recurring = log_frequencies > self.log_frequencies[self.log_frequencies > 0].min()
        factor *= np.interp(documents.tfidf.power(2) @ is_recurring, (0, 0.25), (0.5, 1))
        return documents.has_terms & is_atypical, factor

    def _compute_term_effects(self, documents: Documents, membership: np.ndarray) -> np.ndarray:
        """Return each term's effect on each subject's score relative to the mean, shape (n_terms, n_subjects)."""
        vector_weights = self.dense_weights[: documents.word_vectors.shape[1], :-1] @ membership
        vector_effects = WORD_VECTOR_WEIGHT * documents.word_vectors @ vector_weights
        effects = self._get_term_weights(documents)[:, :-1] @ membership + vector_effects
        return effects - effects.mean(axis=1, keepdims=True) if membership.shape[1] > 1 else effects


@single_threaded
def fit_classifier(
    features: Features, leaves: np.ndarray, subjects: np.ndarray, subject_list: SubjectList | None = None
) -> Classifier:
    """Fit on `leaves` and `subjects`, each of shape (n_units,), consecutive from 0. Units with -1 are ignored.

    With a `subject_list`, a unit is less typical the better it matches a listed subject rather than a prototype.
    """
    corpus, is_labeled = features.corpus, leaves >= 0
    membership = encode_one_hot(subjects)
    impurity = 1 - dot_rows(propagate_values(membership, features.transitions, damping=1, steps=3), membership)
    # Label smoothing over the graph gives units near a cluster boundary lower confidence.
    targets = propagate_values(encode_one_hot(leaves), features.transitions, damping=0.4, steps=2)
    tfidf, leaves = corpus.tfidf[is_labeled], leaves[is_labeled]
    pooled = tfidf @ corpus.documents.word_vectors
    dense = _stack_dense_features(pooled, corpus.embeddings[is_labeled])
    model = fit_ridge(tfidf, dense, np.c_[targets, impurity][is_labeled], PENALTY)

    pooled = normalize_rows(pooled)
    leaf_sums = build_indicator(leaves) @ pooled
    prototypes = normalize_rows(leaf_sums)
    background = np.zeros((2, pooled.shape[1]), np.float16)
    if subject_list:
        background = np.vstack([subject_list.mean, subject_list.centered_vectors], dtype=np.float16)
    centered, penalties = normalize_rows(pooled - background[0]), _compute_background_penalty(pooled, background)
    cosines = centered @ normalize_rows(prototypes - background[0]).T
    # Leave-one-out typicality: exclude each unit from its prototype and from the document frequencies.
    own_prototypes = normalize_rows(normalize_rows(leaf_sums[leaves] - pooled) - background[0])
    cosines[np.arange(len(leaves)), leaves] = dot_rows(centered, own_prototypes)
    frequency = np.bincount(tfidf.indices, minlength=tfidf.shape[1])
    typicality = _compute_typicality(tfidf, _scale_frequencies(frequency - 1, len(leaves)), cosines)
    threshold = min(np.quantile(typicality - penalties, NOVELTY_QUANTILE), MAX_NOVELTY_THRESHOLD - penalties.mean())
    return Classifier(
        term_weights=model.term_weights.astype(np.float16),
        dense_weights=model.dense_weights,
        log_frequencies=_scale_frequencies(np.append(frequency, 0), len(leaves)),
        prototypes=prototypes,
        novelty_threshold=np.array(threshold),
        median_similarity=np.array(np.median((pooled @ prototypes.T).max(axis=1))),
        background=background,
    )


def select_leaves(scores: np.ndarray, leaf_paths: np.ndarray, fixed_paths: np.ndarray) -> np.ndarray:
    """Return each unit's leaf or -1, shape (n_units,), from `scores` of shape (n_units, n_leaves).

    Below its fixed path, a unit descends to the branch with the highest sum of leaf scores. See `Classifier.predict`.
    """
    is_reachable = np.ones(scores.shape, bool)
    for leaf_nodes, fixed_nodes in zip(leaf_paths.T, fixed_paths.T, strict=False):
        branches, leaf_branches = np.unique(leaf_nodes, return_inverse=True)
        membership = build_indicator(leaf_branches).T
        branch_scores = np.where(is_reachable @ membership > 0, (scores * is_reachable) @ membership, -np.inf)
        selected = np.where(fixed_nodes >= 0, fixed_nodes, branches[branch_scores.argmax(axis=1)])
        is_reachable &= leaf_nodes == selected[:, None]
    return np.where(is_reachable.any(axis=1), np.where(is_reachable, scores, -np.inf).argmax(axis=1), -1)


def _stack_dense_features(pooled: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    return np.hstack([WORD_VECTOR_WEIGHT * pooled, embeddings, np.full((len(pooled), 1), INTERCEPT_SCALE, np.float32)])


def _scale_frequencies(frequency: np.ndarray, n_units: int) -> np.ndarray:
    return (np.log1p(frequency.clip(0)) / np.log1p(n_units)).astype(np.float32)


def _compute_typicality(tfidf: sparse.csr_array, log_frequencies: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Return the weighted mean log frequency of each unit's terms plus its cosine to the nearest prototype."""
    term_counts = np.diff(tfidf.indptr).clip(1)
    return tfidf.power(2) @ log_frequencies + cosines.max(axis=1) - LENGTH_PENALTY * np.log(term_counts)


def _compute_background_penalty(pooled: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Return how much better than chance each L2-normalized row matches its nearest listed subject, weighted."""
    cosines = normalize_rows(pooled - background[0]) @ background[1:].T
    return BACKGROUND_WEIGHT * (cosines.max(axis=1) - CHANCE_BACKGROUND_COSINE).clip(0)


def _format_top_terms(documents: Documents, effects: np.ndarray, is_assigned: np.ndarray) -> pd.Series:
    """Join the terms that add most to the score of each unit's subject, which `is_assigned` marks."""
    tfidf, n_units = documents.tfidf, len(is_assigned)
    rows = np.repeat(np.arange(n_units), np.diff(tfidf.indptr))
    gains = (tfidf.data * effects[tfidf.indices, is_assigned.argmax(axis=1)[rows]]).astype(np.float32)
    rows, terms, gains = rows[gains > 0], tfidf.indices[gains > 0], gains[gains > 0]
    # Sort by row and descending gain with one key: positive floats have the order of their bit patterns.
    order = np.argsort(rows << 32 | ~gains.view(np.uint32), kind="stable")
    ranks = np.arange(len(rows)) - np.searchsorted(rows, np.arange(n_units))[rows]
    top = order[ranks < EXPLANATION_TERM_COUNT]
    offsets = np.append(0, np.bincount(rows[top], minlength=n_units).cumsum())
    words = pa.ListArray.from_arrays(offsets, pa.array(documents.surface_forms, pa.string()).take(terms[top]))
    return pc.binary_join(words, ", ").to_pandas().where(is_assigned.any(axis=1), "")
