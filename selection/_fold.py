"""The fold, which redistributes each term's weight to the most similar selected terms."""

import numpy as np
from sklearn.preprocessing import normalize


def fold_matrix(profiles: np.ndarray, topicality: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Return the matrix, shape (n_terms, len(kept)), that projects term vectors onto the terms with indices `kept`.

    `profiles` has shape (n_terms, n_dimensions) and unit rows. A term's row holds its squared positive cosines to the
    kept terms, scaled to a norm of `topicality ** 0.25`.
    """
    weights = normalize(np.maximum(profiles @ profiles[kept].T, 0) ** 2)
    return weights * topicality[:, None].astype(weights.dtype) ** 0.25
