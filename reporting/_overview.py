"""The first sections of a run's report: the quality assessment, the subject list and the subjects by source."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..clustering import MIN_CLARITY
from ..taxonomy import AccuracyEstimate, Result, count_visible_nodes
from ._layout import group_rows
from ._page import truncate_text

TYPICAL_UNIT_COUNT = 3
TYPICAL_CANDIDATE_COUNT = 50
MAX_TITLE_LENGTH = 90  # characters
MIN_ACCURACY = 0.5
MIN_TEXT_COUNT = 30
MAX_SOURCE_COUNT = 12
MIN_DOMINANT_SOURCE_FRACTION = 0.95


class Assessment(NamedTuple):
    text: str
    is_warning: bool


def assess_quality(result: Result, subjects: list[dict[str, Any]], run: dict[str, Any]) -> Assessment:
    """Summarize how reliable the subjects are.

    A high clarity shows that the texts form clusters, not that these are the subjects that the user expects.
    """
    if len(subjects) < 2:
        return Assessment("The units were not divided into subjects, so there is no clustering to evaluate.", False)
    if estimate := run.get("estimate"):
        return Assessment(str(AccuracyEstimate(**estimate)), estimate["accuracy"] < MIN_ACCURACY)
    accuracy = run["scores"]["accuracy"] if run["scores"] else None  # percent
    if accuracy is not None and accuracy < 100 * MIN_ACCURACY:
        return Assessment(f"Do not rely on these subjects yet: only {accuracy:.0f}% of the units match your own.", True)
    if result.units["text_hash"].nunique() < MIN_TEXT_COUNT:
        text = f"With fewer than {MIN_TEXT_COUNT} distinct texts, the subjects are unreliable. Check each one."
        return Assessment(text, True)

    agreement = (
        "" if accuracy is None else f"{accuracy:.0f}% of the units that you labelled are in the matching subject"
    )
    if languages := _find_low_clarity_languages(result, subjects):
        scope = f" in {' and '.join(languages)}" if len(result.diagnostics) > 1 else ""
        text = f"Check the subjects{scope} before you rely on them: similar units often fall into different ones"
        return Assessment(f"{text}, and {agreement}." if agreement else f"{text}.", True)
    if agreement:
        return Assessment(f"Checked against your own subjects, {agreement}.", False)
    text = (
        "Treat this as a first draft: similar units mostly stay together, but on public catalogs such a result "
        "matched the publisher’s own subjects for anything from a third to nearly all of the units."
    )
    return Assessment(text, False)


def _find_low_clarity_languages(result: Result, subjects: list[dict[str, Any]]) -> list[str]:
    """Return the languages below MIN_CLARITY, except those whose clarity is 0 because they have a single subject."""
    subject_counts = Counter(subject["language"] for subject in subjects)
    return [
        fit.language.capitalize()
        for fit in result.diagnostics
        if fit.clarity < MIN_CLARITY and (fit.clarity or subject_counts[fit.language] > 1)
    ]


def summarize_subjects(
    result: Result, units: pd.DataFrame, sampled_units: pd.DataFrame, vectors: np.ndarray
) -> list[dict[str, Any]]:
    """Return the subjects by descending size, each with its node's fields, its topics and its typical units.

    Sizes count all `units`. Typical units come from `sampled_units`, whose `vectors` have a row for each.
    """
    rows_by_subject, sampled_topics = group_rows(sampled_units["cluster"].to_numpy()), sampled_units["topic"].to_numpy()
    select_typical_units = _create_typical_unit_selector(sampled_units, vectors)
    sizes = units[["cluster", "topic"]][units["cluster"] >= 0].value_counts()
    subjects: list[dict[str, Any]] = []
    descendants = _list_topic_descendants(result)
    for subject_id, topic_sizes in sizes.groupby("cluster"):
        rows, subject_size, topics = rows_by_subject[subject_id], int(topic_sizes.sum()), list[dict[str, Any]]()
        for (_, topic_id), size in topic_sizes.items():
            if topic_id >= 0:
                typical = select_typical_units(rows[sampled_topics[rows] == topic_id])
                topic = {"id": topic_id, "name": result.tree[topic_id].name, "size": size, "typical": typical}
                topics.append(topic | {"descendants": descendants[topic_id]})
        if topics and (size := subject_size - sum(topic["size"] for topic in topics)):
            typical = select_typical_units(rows[sampled_topics[rows] < 0])
            topics.append({"id": subject_id, "name": "In no topic", "size": size, "typical": typical})
        # One unit from each of the largest topics represents the subject better than its most central units.
        candidates = [unit for topic in topics for unit in topic["typical"][:1]] + select_typical_units(rows)
        typical = list({unit["title"]: unit for unit in candidates}.values())[:TYPICAL_UNIT_COUNT]
        node = result.tree[subject_id]
        subjects.append(vars(node) | {"name": node.name, "size": subject_size, "topics": topics, "typical": typical})
    return sorted(subjects, key=lambda subject: -subject["size"])


def _list_topic_descendants(result: Result) -> dict[int, list[tuple[str, int]]]:
    """Return, for each topic, the relative path and the size of every node below it."""
    tree, descendants = result.tree, defaultdict(list)
    sizes = count_visible_nodes(result)
    for path in sorted(path for path in map(tree.get_path, sizes) if len(path) > 2):
        descendants[path[1]].append((" › ".join(tree[node_id].name for node_id in path[2:]), sizes[path[-1]]))
    return descendants


def _create_typical_unit_selector(units: pd.DataFrame, vectors: np.ndarray) -> Callable[[np.ndarray], list[dict]]:
    """Return a function that selects, from positions in `units`, those with high confidence near their centroid."""
    rows, titles, confidence = units.index.tolist(), units["title"].tolist(), units["confidence"].fillna(0).to_numpy()
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)

    def select_typical_units(positions: np.ndarray) -> list[dict]:
        scores = confidence[positions] * (1 + directions[positions] @ directions[positions].mean(axis=0))
        rows_by_title: dict[str, int] = {}
        for position in positions[np.argsort(-scores, kind="stable")[:TYPICAL_CANDIDATE_COUNT]]:
            if titles[position]:
                rows_by_title.setdefault(titles[position], rows[position])
        selected = list(rows_by_title.items())[:TYPICAL_UNIT_COUNT]
        return [{"title": truncate_text(title, MAX_TITLE_LENGTH), "row": row} for title, row in selected]

    return select_typical_units


def summarize_sources(
    units: pd.DataFrame, sources: pd.Series, subject_ids: list[int], duplicate_sets: np.ndarray
) -> dict[str, Any]:
    """Return each subject's unit counts in the largest sources, and the number of duplicate sets that span sources.

    A row is (subject id, counts, dominant source or ""). `sources` and `duplicate_sets` have shape (n_units,).
    """
    names = sources.value_counts().index
    counts = pd.DataFrame({"cluster": units["cluster"], "source": sources}).value_counts().unstack(fill_value=0)
    counts = counts.reindex(index=subject_ids, columns=names, fill_value=0)
    has_dominant_source = counts.max(axis=1) >= MIN_DOMINANT_SOURCE_FRACTION * counts.sum(axis=1)
    is_duplicate = duplicate_sets > 0
    sources_per_set = sources[is_duplicate].groupby(duplicate_sets[is_duplicate]).nunique()
    return {
        "names": names[:MAX_SOURCE_COUNT].tolist(),
        "rows": [
            (subject_id, row[:MAX_SOURCE_COUNT].tolist(), row.idxmax() if has_dominant_source[subject_id] else "")
            for subject_id, row in counts.iterrows()
        ],
        "omitted_count": len(names[MAX_SOURCE_COUNT:]),
        "shared_duplicate_count": int((sources_per_set > 1).sum()),
    }
