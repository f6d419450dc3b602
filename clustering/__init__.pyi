from ._algebra import build_indicator, compact_labels, normalize_rows
from ._classifier import Classifier, fit_classifier, select_leaves
from ._cluster_count import score_cluster_counts, select_cluster_count
from ._consensus import cluster_units
from ._diagnostics import MIN_CLARITY, FitDiagnostics, compute_diagnostics, compute_map_vectors
from ._feature_extraction import build_features
from ._features import Features
from ._fold import UnitVectors, fold_terms
from ._graph import compute_clarity
from ._key_terms import KeyTerms, get_candidate_terms, get_default_term_count, select_terms
from ._kmeans import refine_clusters
from ._listed_subjects import is_subject_list_applicable
from ._name_matching import find_unmatched_clusters, match_names
from ._naming import ClusterNamer
from ._questions import select_questions
from ._recommendation import CONTROL_SELECTORS, recommend_selector
from ._residual_classifier import ResidualClassifier
from ._scores import score_agreement, score_separation
from ._seeded import MIN_NEW_CLUSTER_SIZE, cluster_with_seeds
from ._similarity import SimilarityVectors, find_most_similar
from ._topics import assign_nearest_topics, compute_topic_vectors, find_topics, get_topic_count

__all__ = [
    "CONTROL_SELECTORS",
    "MIN_CLARITY",
    "MIN_NEW_CLUSTER_SIZE",
    "Classifier",
    "ClusterNamer",
    "Features",
    "FitDiagnostics",
    "KeyTerms",
    "ResidualClassifier",
    "SimilarityVectors",
    "UnitVectors",
    "assign_nearest_topics",
    "build_features",
    "build_indicator",
    "cluster_units",
    "cluster_with_seeds",
    "compact_labels",
    "compute_clarity",
    "compute_diagnostics",
    "compute_map_vectors",
    "compute_topic_vectors",
    "find_most_similar",
    "find_topics",
    "find_unmatched_clusters",
    "fit_classifier",
    "fold_terms",
    "get_candidate_terms",
    "get_default_term_count",
    "get_topic_count",
    "is_subject_list_applicable",
    "match_names",
    "normalize_rows",
    "recommend_selector",
    "refine_clusters",
    "score_agreement",
    "score_cluster_counts",
    "score_separation",
    "select_cluster_count",
    "select_leaves",
    "select_questions",
    "select_terms",
]

def __getattr__(name: str) -> type: ...
