import numpy as np
import pytest
from scipy.spatial import KDTree

from microclust.reporting._layout import compute_layout


def compute_result_layout(result):
    units, vectors = result.get_assignments(), result.sample.filter(regex=r"^v\d").to_numpy(np.float32)
    return compute_layout(units["cluster"].to_numpy(), units["topic"].to_numpy(), vectors)


@pytest.mark.parametrize("shape", [(2, 1, 0), (5, 5, 0), (900, 6, 7), (1500, 500, 0)], ids=str)
def test_points_are_separated_and_circles_contain_exactly_their_units(make_result, shape):
    result = make_result(*shape)
    units = result.get_assignments()
    points, circles = compute_result_layout(result)
    coordinates = np.c_[points.real, points.imag]
    distances, _ = KDTree(coordinates).query(coordinates, 2)
    assert distances[:, 1].min() > 0.8
    for subject, topic, centre, radius in circles:
        is_member = (units["cluster"] == subject) & (topic is None or units["topic"] == topic)
        assert ((abs(points - centre) < radius) == is_member).all()


def test_similar_subjects_are_adjacent(make_result):
    _, circles = compute_result_layout(make_result(600, 12, 0))
    centres = np.array([circle.centre for circle in circles if circle.topic is None])
    distances = abs(centres[:, None] - centres) + np.diag([np.inf] * 12)
    assert distances[np.arange(12), np.arange(12) ^ 1].max() < 1.01 * distances.min()


def test_points_in_topic_follow_first_principal_component():
    component, labels = np.random.default_rng(0).permutation(400), np.zeros(400, int)
    points, _ = compute_layout(labels, labels, np.c_[component, component % 2].astype(float))
    assert abs(np.corrcoef(component, points.real)[0, 1]) > 0.95
