"""The stages of the pipeline, in order. In a flow, each call is a Prefect task run."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import clustering, taxonomy, textprep
from ..clustering import Features, KeyTerms
from ..common import InputError
from ..taxonomy import NO_NODE, ClusterCount, Fit, LanguageSample, Result, Tree
from ..textprep import Corpus
from ._settings import Options
from ._stages import stage


@stage
def identify_units(texts: pd.DataFrame, previous: Result, trust_ids: bool) -> Result:
    """Match the units to known units."""
    if texts.empty:
        raise InputError("The input has no units to cluster.")
    return taxonomy.inherit_assignments(previous, taxonomy.compute_identities(texts), trust_ids)


@stage
def draw_samples(
    result: Result, texts: pd.DataFrame, language: str | None, cluster_count: int | None
) -> tuple[list[LanguageSample], list[str]]:
    """Draw the training sample of each language. Also return a note if the catalog mixes languages."""
    return taxonomy.split_by_language(result, taxonomy.draw_sample(result, texts), language, cluster_count)


clean_texts = stage(textprep.clean_texts)
tokenize = stage(textprep.tokenize_fields)
remove_stop_words = stage(textprep.remove_stop_words)
lemmatize = stage(textprep.lemmatize_words)
count_terms = stage(textprep.count_terms)
embed_units = stage(textprep.embed_units)


@stage
def weight_by_tf_idf(
    texts: textprep.CleanedTexts, words: textprep.Counts, terms: textprep.Counts, embeddings: np.ndarray
) -> Corpus:
    return textprep.build_corpus(texts, words, terms, embeddings)


@stage
def build_features(corpus: Corpus, units: pd.DataFrame) -> Features:
    """Compute the units' neighbour graph and the terms' profiles."""
    return clustering.build_features(corpus, pd.factorize(units["course"].replace("", None))[0])


@stage
def count_clusters(
    features: Features, units: pd.DataFrame, tree: Tree, free_cluster_count: int | None, seed: int
) -> ClusterCount:
    if free_cluster_count is None:
        return taxonomy.estimate_cluster_count(features, units, seed)
    return ClusterCount(max(1, free_cluster_count + tree.count_subjects(units["seed_subject"])))


@stage
def select_key_terms(features: Features, units: pd.DataFrame, count: ClusterCount, options: Options) -> KeyTerms:
    """Run the feature selector, which is adaptive bare-bones PSO by default."""
    labels = clustering.compact_labels(units["seed_subject"].to_numpy())
    return clustering.select_terms(
        features, options.selector, options.features, count.value, labels, options.seed, options.fold
    )


fold_terms = stage(clustering.fold_terms)


@stage
def run_k_means(fit: Fit, result: Result, options: Options, warm_start: bool = False) -> Fit:
    """Cluster the units, and map each cluster to a previous subject, an empty taxonomy file node or a new subject."""
    clustered = taxonomy.assign_subjects(replace(fit, clusters=taxonomy.find_subjects(fit, options.seed, warm_start)))
    new_subjects = np.setdiff1d(clustered.units["node"], [NO_NODE, *fit.tree.nodes])
    nodes = taxonomy.fill_empty_nodes(clustered, new_subjects, result.embedder)
    if result.closed and result.models:
        nodes = np.where(np.isin(nodes, new_subjects), fit.units["node"], nodes)
    return replace(clustered, units=clustered.units.assign(node=nodes))


@stage
def classify_into_taxonomy(fit: Fit, result: Result, options: Options) -> Fit:
    """Classify the units into the taxonomy file's nodes. Unless it is closed, add subjects for the rest."""
    classes = taxonomy.select_classes(fit, result.get_curated_ids())
    names = taxonomy.vectorize_names(fit, classes, result.embedder)
    classified = taxonomy.classify_units(fit, classes, names)
    if result.closed:
        return classified
    count = options.cluster_count and max(0, options.cluster_count - fit.tree.count_subjects(classes))
    return taxonomy.propose_subjects(classified, (fit.units["node"] == NO_NODE).to_numpy(), names, count, options.seed)


@stage
def classify_into_nodes(fit: Fit, result: Result, options: Options) -> Fit:
    """Classify the units into the nodes and topics that have units."""
    return taxonomy.assign_existing_topics(taxonomy.reclassify_units(fit, result))


assign_topics = stage(taxonomy.assign_topics)
name_nodes = stage(taxonomy.name_nodes)


@stage
def train_classifier(result: Result, fit: Fit, sample: LanguageSample, options: Options) -> Result:
    """Add the language's model to the result, and compute the confidence of the sampled units."""
    features, clusters = fit.features, fit.clusters
    diagnostics = clustering.compute_diagnostics(
        features, fit.key_terms, options.fold, clusters.labels, clusters.count_scores
    )
    result = replace(
        taxonomy.record_fitted_nodes(result, fit.tree, fit.units),
        models=result.models | {sample.language: taxonomy.train_model(fit)},
        sample=pd.concat([result.sample, taxonomy.build_sample_table(features, fit.units)], ignore_index=True),
        diagnostics=[*result.diagnostics, diagnostics],
    )
    predictions = taxonomy.predict_sample(result, sample.language, features.corpus.documents, sample.units)
    return taxonomy.record_predictions(result, [predictions], reject_novel=False)


predict_batch = stage(taxonomy.predict_batch)


@stage
def finalize_result(result: Result) -> Result:
    """Assign the units without terms by their course, and drop the intermediate state."""
    return taxonomy.compact_result(taxonomy.assign_by_course(result))


@stage
def assign_batch(texts: pd.DataFrame, saved: Result, course_subjects: pd.Series) -> Result:
    """Assign a batch as an incremental run would, but without training. The result has only the batch's units."""
    units = taxonomy.compute_identities(texts)
    result = taxonomy.inherit_assignments(taxonomy.filter_match_candidates(saved, units), units)
    batches = taxonomy.iter_pending_batches(result, texts)
    predictions = [taxonomy.predict_batch(batch, saved.models, saved.tree, saved.embedder) for batch in batches]
    result = taxonomy.record_predictions(result, predictions, reject_novel=True)
    units = taxonomy.assign_by_course(result, course_subjects).units
    return Result(saved.tree, units=units, calibration=saved.calibration)
