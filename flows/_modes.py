"""The modes of a run, each a short function over the same tasks. `texts` has the catalog's units."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from .. import taxonomy
from ..corpora import TaxonomyEntry
from ..taxonomy import LanguageSample, Result, Tree
from . import _fit_notes as fit_notes
from . import _tasks as tasks
from ._pipeline import AssignStage, TopicStage, predict_pending, train_models
from ._settings import Options

MATCHING_SAMPLE_SIZE = 20_000


def cluster_catalog(
    texts: pd.DataFrame,
    options: Options,
    previous: Result,
    entries: Sequence[TaxonomyEntry] = (),
    refit: bool = False,
    changed_settings: Collection[str] = (),
) -> Result:
    """Cluster a catalog in the mode that applies, starting from `previous`, which may be empty.

    `entries` are those of the taxonomy file, and `changed_settings` names the fit settings that differ from
    those of `previous`. With `refit`, known units may move.
    """
    start = replace(previous, encoder=options.encoder, closed=options.closed)
    result = tasks.identify_units(texts, start, trust_ids="text" in changed_settings)
    if entries:
        classify = partial(_classify_by_entries, texts, options, entries)
        result = taxonomy.apply_taxonomy_entries(result, list(entries), classify)
    file_ids, previous_file_ids = result.tree.get_taxonomy_file_ids(), previous.tree.get_taxonomy_file_ids()
    if previous.models and not refit and file_ids == previous_file_ids:
        result = run_incremental(result, texts, options)
    elif file_ids:
        result = run_with_taxonomy(result, texts, options, previous.tree if previous_file_ids and not refit else None)
    elif previous.models:
        result = run_refit(result, texts, options, warm_start=not changed_settings)
    else:
        result = run_first(result, texts, options)
    return tasks.finalize_result(result)


def run_first(
    result: Result, texts: pd.DataFrame, options: Options, cluster: AssignStage = tasks.run_k_means
) -> Result:
    """Find the subjects in a sample, and assign all units."""
    result = taxonomy.apply_labels(result, texts["label"])
    samples, notes = tasks.draw_samples(result, texts, options.language, options.cluster_count)
    result, fits = train_models(result, samples, options, cluster)
    result = predict_pending(result, texts)
    notes += fit_notes.describe_fits(result, fits, options) + fit_notes.suggest_encoder(fits)
    return replace(result, notes=notes + fit_notes.describe_subject_count(result, options))


def run_refit(result: Result, texts: pd.DataFrame, options: Options, warm_start: bool) -> Result:
    """Release the undecided units, and find the subjects again."""
    cluster = partial(tasks.run_k_means, warm_start=warm_start)
    return run_first(taxonomy.release_assignments(result), texts, options, cluster)


def run_incremental(result: Result, texts: pd.DataFrame, options: Options) -> Result:
    """Assign new and changed units with the saved classifiers, and retrain if enough has changed."""
    result = predict_pending(taxonomy.apply_labels(result, texts["label"]), texts, reject_novel=True)
    if not taxonomy.needs_training(result):
        return result
    samples, notes = tasks.draw_samples(result, texts, options.language, None)
    result, fits = train_models(result, samples, options)
    notes += fit_notes.describe_fits(result, fits, options) + fit_notes.suggest_refit(fits, options)
    return predict_pending(replace(result, notes=notes), texts, reject_novel=True)


def run_with_taxonomy(result: Result, texts: pd.DataFrame, options: Options, previous_tree: Tree | None) -> Result:
    """Classify the units into the taxonomy file's nodes. Units stay in any that `previous_tree` also has."""
    result = taxonomy.apply_labels(taxonomy.release_assignments(result), texts["label"])
    samples, notes = tasks.draw_samples(result, texts, options.language, None)
    result = _classify_units(replace(result, notes=notes), samples, options, tasks.classify_into_taxonomy)
    result = predict_pending(result, texts)
    if previous_tree:
        result = predict_pending(taxonomy.restore_previous_nodes(previous_tree, result), texts)
    result = taxonomy.redirect_emptied_nodes(result)
    return replace(result, notes=result.notes + fit_notes.describe_taxonomy_coverage(result))


def _classify_by_entries(texts: pd.DataFrame, options: Options, entries: Sequence[TaxonomyEntry]) -> Result:
    """Classify a sample as a first run without labels would, to find the units that each entry shares with a node."""
    sample = texts.sample(min(len(texts), MATCHING_SAMPLE_SIZE), random_state=0).assign(label="")
    options = options.model_copy(update={"clusters": "auto", "closed": False})
    result = cluster_catalog(sample.reset_index(drop=True), options, Result(), entries)
    return replace(result, units=result.units.set_axis(sample.index))


def run_retraining(result: Result, texts: pd.DataFrame, options: Options) -> Result:
    """Train on the decisions, classify the released units into the nodes that have units, and select new questions."""
    samples, _ = tasks.draw_samples(result, texts, next(iter(result.models)), None)
    samples = [sample for sample in samples if result.units["is_pending"][sample.units.index].any()]
    result = _classify_units(result, samples, options, tasks.classify_into_nodes, assign_topics=lambda fit, _: fit)
    return taxonomy.select_questions(taxonomy.assign_by_course(predict_pending(result, texts)))


def _classify_units(
    result: Result,
    samples: list[LanguageSample],
    options: Options,
    classify: AssignStage,
    assign_topics: TopicStage = tasks.assign_topics,
) -> Result:
    """Classification uses all terms, and needs no estimate of the cluster count."""
    samples = [replace(sample, free_cluster_count=0) for sample in samples]
    return train_models(result, samples, options.model_copy(update={"selector": "none"}), classify, assign_topics)[0]
