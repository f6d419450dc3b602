import numpy as np
from scipy.optimize import nnls

from microclust.selection.solvers._lbfgs import minimize_lbfgs


def test_solution_matches_nonnegative_least_squares():
    rng = np.random.default_rng(0)
    A, b = rng.normal(size=(30, 10)), rng.normal(size=30)
    solution = minimize_lbfgs(
        lambda x: (((A @ x - b) ** 2).sum() / 2, A.T @ (A @ x - b)), np.ones(10), 1, 100, lower_bound=0
    )
    assert (solution == 0).any()
    np.testing.assert_allclose(solution, nnls(A, b)[0], atol=1e-4)
