"""Splitting a mixed-language sample, so that each language gets subjects of its own."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .. import textprep
from ..common import InputError
from ._identity import compute_identities
from ._result import Result
from ._tree import NO_NODE, Tree

#: A language is clustered separately if it reaches one of these pairs of a fraction and a unit count.
SEPARATION_THRESHOLDS = ((0.1, 30), (0.03, 500))
MIN_REPORTED_FRACTION = 0.03
MIN_SUBJECT_FRACTION = 0.25  # of a subject's units in a language, for the subject to continue in that language
ENCODER_SAMPLE_SIZE = 5000


@dataclass(frozen=True)
class LanguageSample:
    """The training units of one language. `free_cluster_count` counts the unseeded clusters; None estimates it."""

    language: str
    units: pd.DataFrame
    free_cluster_count: int | None


def detect_languages(
    sample: pd.DataFrame, text_count: int, max_language_count: int | None = None
) -> tuple[list[str], list[str]]:
    """Return the languages to cluster separately, the main one first, and a note if the catalog mixes languages."""
    fractions = textprep.estimate_language_shares(sample) or {"english": 1.0}
    threshold = min(max(fraction, unit_count / text_count) for fraction, unit_count in SEPARATION_THRESHOLDS)
    main, *others = fractions
    languages = [main, *(language for language in others if fractions[language] >= threshold)][:max_language_count]
    reported = [
        f"{name.capitalize()} {value:.0%}" for name, value in fractions.items() if value >= MIN_REPORTED_FRACTION
    ]
    note = f"The catalog mixes languages (about {', '.join(reported)})."
    if len(languages) > 1:
        return languages, [f"{note} {' and '.join(map(str.capitalize, languages))} each have subjects of their own."]
    if fractions[main] < 1 - SEPARATION_THRESHOLDS[0][0] and text_count >= 100:
        return languages, [f"{note} All units were read as {main.capitalize()}."]
    return languages, []


def select_default_encoder(texts: pd.DataFrame, language: str | None) -> str:
    """Return the name of the default sentence encoder for the catalog's languages."""
    sample = texts.loc[compute_identities(texts)["text_hash"].drop_duplicates().nsmallest(ENCODER_SAMPLE_SIZE).index]
    languages = [language] if language else detect_languages(sample, len(texts))[0]
    return textprep.ENGLISH_ENCODER if languages == ["english"] else textprep.MULTILINGUAL_ENCODER


def split_by_language(
    result: Result, sample: pd.DataFrame, language: str | None, cluster_count: int | None
) -> tuple[list[LanguageSample], list[str]]:
    """Split the sample and `cluster_count` among the languages. Also return a note if the catalog mixes languages."""
    tree, free_count = result.tree, None
    if cluster_count:
        seeded_count = tree.count_subjects(sample["seed_subject"])
        if (free_count := cluster_count - seeded_count) < 0:
            raise InputError(
                f"The labels name {seeded_count} subjects, but --clusters is {cluster_count}. Increase it."
            )
    languages, notes = ([language], []) if language else _select_languages(result, sample, free_count)
    if result.models and not set(languages) <= set(result.models):
        # Known units cannot move, so another language is separated only if most of its units are new.
        is_unseeded = sample["seed_subject"] == NO_NODE
        new_fractions = is_unseeded.groupby(textprep.assign_languages(sample, languages)).mean()
        languages = [name for code, name in enumerate(languages) if new_fractions.get(code, 0) > 0.5]
    if not set(languages) >= set(result.models):
        notes = []
    languages = list(dict.fromkeys([*result.models, *languages]))

    codes = textprep.assign_languages(sample, languages)
    groups = {languages[code]: units for code, units in _release_minority_units(tree, sample, codes).groupby(codes)}
    previous_counts = [tree.count_subjects(units["previous_node"]) for units in groups.values()]
    counts = _apportion_clusters(free_count, [len(units) for units in groups.values()], previous_counts)
    return list(map(LanguageSample, groups, groups.values(), counts, strict=True)), notes


def _select_languages(result: Result, sample: pd.DataFrame, free_count: int | None) -> tuple[list[str], list[str]]:
    # Each language needs two clusters: with one, the language itself would be the subject.
    max_language_count = None if free_count is None else max(1, free_count // 2)
    languages, notes = detect_languages(sample, result.units["text_hash"].nunique(), max_language_count)
    if textprep.has_multilingual_embeddings(sample, result.embedder):
        return list(result.models) or languages[:1], []
    return languages, notes


def _release_minority_units(tree: Tree, sample: pd.DataFrame, language_codes: np.ndarray) -> pd.DataFrame:
    """Clear the nodes of the undecided units whose language has less than MIN_SUBJECT_FRACTION of their subject."""
    sample = sample.copy()
    for columns in (["node", "seed_subject"], ["previous_node"]):
        subjects = sample[columns[0]].map(tree.get_original_subject)
        language_sizes = subjects.groupby([subjects, language_codes]).transform("size")
        fractions = language_sizes / subjects.groupby(subjects).transform("size")
        sample.loc[(fractions < MIN_SUBJECT_FRACTION) & (sample["decided_node"] == NO_NODE), columns] = NO_NODE
    return sample


def _apportion_clusters(total: int | None, sizes: list[int], previous_counts: list[int]) -> list[int | None]:
    """Keep the previous counts if they add up. Otherwise give each language two, and the rest by sqrt(size)."""
    if total is None or len(sizes) == 1:
        return [total] * len(sizes)
    if sum(previous_counts) == total and min(previous_counts) >= 2:
        return list(previous_counts)
    counts = np.minimum(2, sizes)
    for _ in range(total - counts.sum()):
        counts[np.argmax(np.sqrt(sizes) / (counts + 0.5))] += 1
    return counts.tolist()
