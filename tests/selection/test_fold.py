import numpy as np

from microclust.selection import fold_matrix


def test_weights_follow_squared_positive_cosine():
    profiles = np.array([[1, 0], [0, 1], [0.8, 0.6], [-1, 0]])
    weights = fold_matrix(profiles, np.array([1, 1, 1 / 16, 1]), np.array([0, 1]))
    intermediate_row = np.array([0.64, 0.36]) / np.hypot(0.64, 0.36) / 2
    np.testing.assert_allclose(weights, [[1, 0], [0, 1], intermediate_row, [0, 0]])
