"""The layout of the map, by circle packing: each topic is a disc of points inside the circle of its subject.

Coordinates are complex numbers, and adjacent points are about 1 apart.
"""

from typing import NamedTuple

import numpy as np

GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
DIRECTIONS = np.exp(2j * np.pi * np.arange(36) / 36)
ASPECT_RATIO = 1.25  # the map's width divided by its height


class Circle(NamedTuple):
    subject: int
    topic: int | None  # None for the circle of the whole subject
    centre: complex
    radius: float


def compute_layout(subjects: np.ndarray, topics: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, list[Circle]]:
    """Return each unit's point, shape (n_units,), and the circles. Siblings are disjoint, and similar ones are near.

    `subjects` and `topics` have shape (n_units,), and `vectors` has shape (n_units, n_dimensions).
    """
    points = np.zeros(len(subjects), complex)
    rows_by_subject, circles_by_subject = group_rows(subjects), []
    for subject, rows in rows_by_subject.items():
        points[rows], subject_circles = _compute_subject_layout(subject, topics[rows], vectors[rows])
        circles_by_subject.append(subject_circles)

    radii = np.array([subject_circles[0].radius for subject_circles in circles_by_subject])
    rms_radius = np.sqrt(np.mean(radii**2))
    padded_radii = radii.clip(0.65 * rms_radius) + 0.16 * rms_radius  # the padding is for the labels
    similarity = compute_centroid_similarity(vectors, list(rows_by_subject.values()))
    centres = _rotate_to_fit(_pack_circles(padded_radii, similarity, compact=False), padded_radii)
    circles = []
    for rows, subject_circles, centre in zip(rows_by_subject.values(), circles_by_subject, centres, strict=True):
        points[rows] += centre
        circles += [circle._replace(centre=circle.centre + centre) for circle in subject_circles]
    return points, circles


def group_rows(labels: np.ndarray) -> dict[int, np.ndarray]:
    """Return the row indices of each distinct value in `labels`, shape (n_rows,), in ascending order."""
    return {label: np.flatnonzero(labels == label) for label in np.unique(labels).tolist()}


def compute_centroid_similarity(vectors: np.ndarray, row_groups: list[np.ndarray]) -> np.ndarray:
    """Return the cosine similarities of the groups' centroids, shape (n_groups, n_groups)."""
    centroids = np.array([vectors[rows].mean(axis=0) for rows in row_groups])
    centroids /= np.linalg.norm(centroids, axis=1, keepdims=True).clip(1e-9)
    return centroids @ centroids.T


def _compute_subject_layout(subject: int, topics: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, list[Circle]]:
    """Return the points of one subject's units around the origin, and its circle followed by its topics' circles."""
    rows_by_topic = group_rows(topics)
    radii = np.sqrt([len(rows) / np.pi for rows in rows_by_topic.values()]) + 0.5
    similarity = compute_centroid_similarity(vectors, list(rows_by_topic.values()))
    centres = _pack_circles(radii + 0.25, similarity, compact=True)
    points = np.zeros(len(topics), complex)
    circles = [Circle(subject, None, 0j, (abs(centres) + radii).max() + 0.5)]
    for (topic, rows), centre, radius in zip(rows_by_topic.items(), centres, radii, strict=True):
        points[rows] = centre + _compute_disc_points(vectors[rows])
        circles.append(Circle(subject, topic, centre, radius))
    return points, circles


def _pack_circles(radii: np.ndarray, similarity: np.ndarray, compact: bool) -> np.ndarray:
    """Return the centres of disjoint circles around the origin, shape (n_circles,).

    Circles are added greedily, the one most similar to a packed circle first. Each is tangent to a packed circle, near
    similar circles and near the centroid. With `compact`, large circles go earlier and the centroid has more weight.
    """
    centres, packed = np.zeros(len(radii), np.complex64), [int(radii.argmax())]
    affinity = np.exp(10 * np.where(similarity == 0, -1, similarity))  # exactly 0 means another language or no text
    for _ in range(len(radii) - 1):
        priority = affinity[packed].max(axis=0) * (radii**8 if compact else 1)
        priority[packed] = -1
        index = int(priority.argmax())
        packed_centres, weights = centres[packed], affinity[index, packed]
        min_distances = (radii[packed] + radii[index]).astype(np.float32)
        candidates = _list_tangent_positions(packed_centres, min_distances, weights)
        gaps = abs(candidates[:, None] - packed_centres) - min_distances
        centroid_distances = abs(candidates - np.average(packed_centres, weights=radii[packed] ** 2))
        costs = gaps @ (weights / weights.sum()) + (3 if compact else 0.5) * centroid_distances
        centres[index] = candidates[np.where(gaps.min(axis=1) < 0, np.inf, costs).argmin()]
        packed.append(index)
    return centres - _estimate_enclosing_centre(centres, radii)


def _list_tangent_positions(centres: np.ndarray, distances: np.ndarray, affinities: np.ndarray) -> np.ndarray:
    """Return candidate centres for a new circle, at `distances` from some of the packed `centres`.

    The most similar circles may be enclosed by others. So the candidates also surround the latest circles, which are
    on the boundary, and the rightmost, beside which there is always a free position.
    """
    most_similar, latest = np.argsort(-affinities, kind="stable")[:6], range(len(centres))[-12:]
    anchors = np.unique([*most_similar, *latest, (centres.real + distances).argmax()])
    return (centres[anchors, None] + 1.001 * distances[anchors, None] * DIRECTIONS).ravel().astype(np.complex64)


def _estimate_enclosing_centre(centres: np.ndarray, radii: np.ndarray) -> complex:
    """Approximate the centre of the smallest enclosing circle, by decreasing steps toward the farthest point."""
    estimate = np.average(centres, weights=radii**2)
    if len(radii) > 1:
        for step_divisor in range(6, 44):
            offsets = centres - estimate
            farthest = (abs(offsets) + radii).argmax()
            estimate += (offsets[farthest] + radii[farthest] * np.sign(offsets[farthest])) / step_divisor
    return estimate


def _rotate_to_fit(centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Return the rotation of `centres` with the smallest bounding box of ASPECT_RATIO."""
    rotations = DIRECTIONS[: len(DIRECTIONS) // 2, None] * centres
    widths, heights = (
        (coordinates + radii).max(axis=1) - (coordinates - radii).min(axis=1)
        for coordinates in (rotations.real, rotations.imag)
    )
    return rotations[np.maximum(widths / ASPECT_RATIO, heights).argmin()]


def _compute_disc_points(vectors: np.ndarray) -> np.ndarray:
    """Return points on a Fermat spiral, in the order of the units along their first two principal components."""
    indices = np.arange(len(vectors))
    spiral = np.sqrt((indices + 0.5 * (len(indices) > 1)) / np.pi) * np.exp(1j * GOLDEN_ANGLE * indices)
    centred = vectors - vectors.mean(axis=0)
    y, x = (centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -2:]).T
    return spiral[_argsort_by_strips(spiral.real, spiral.imag)][np.argsort(_argsort_by_strips(x, y))]


def _argsort_by_strips(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the indices that sort n points into about sqrt(n) vertical strips, and by y within each strip."""
    x_ranks = np.argsort(np.argsort(x, kind="stable"))
    return np.lexsort((y, x_ranks // np.ceil(len(x) ** 0.5)))
