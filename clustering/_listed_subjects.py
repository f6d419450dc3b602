"""Zero-shot assignment of units to the bundled list of subjects."""

import numpy as np

from ..common import single_threaded
from ..textprep import load_subject_list
from ._features import Features
from ._graph import propagate_values

MIN_ENGLISH_SHARE = 0.7


def is_subject_list_applicable(features: Features) -> bool:
    """Return whether the corpus is English enough to be compared with the subject list."""
    return features.corpus.language == "english" and features.corpus.english_share >= MIN_ENGLISH_SHARE


@single_threaded
def assign_listed_subjects(features: Features, damping: float) -> np.ndarray | None:
    """Return each unit's nearest listed subject after graph smoothing, shape (n_units,); None if not applicable."""
    if not is_subject_list_applicable(features):
        return None
    scores = features.word_vector_view @ load_subject_list().centered_vectors.T
    return propagate_values(scores, features.transitions, damping, steps=6).argmax(axis=1)
