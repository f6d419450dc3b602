"""The order of the stages. The flow, `--direct`, the edits and the estimator all run these functions."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from .. import taxonomy
from ..common import pause_gc
from ..taxonomy import Fit, LanguageSample, Result
from . import _tasks as tasks
from ._settings import Options

#: The last stage of `fit_language`, which gives each unit its subject.
AssignStage = Callable[[Fit, Result, Options], Fit]
#: The stage that gives each unit its topic, from a fit and a random seed.
TopicStage = Callable[[Fit, int], Fit]


def fit_language(
    sample: LanguageSample, result: Result, options: Options, assign_subjects: AssignStage = tasks.run_k_means
) -> Fit:
    """Turn the sampled texts of one language into subjects."""
    texts = tasks.clean_texts(sample.units, sample.language, result.embedder)
    tokens = tasks.tokenize(texts.fields)
    words = tasks.remove_stop_words(tokens, sample.language)
    lemmas = tasks.lemmatize(words, sample.language)
    terms = tasks.count_terms(words, lemmas)
    embeddings = tasks.embed_units(sample.units, texts.fields, result.embedder)
    corpus = tasks.weight_by_tf_idf(texts, words, terms, embeddings)
    units = sample.units.iloc[corpus.rows]
    features = tasks.build_features(corpus, units)
    cluster_count = tasks.count_clusters(features, units, result.tree, sample.free_cluster_count, options.seed)
    key_terms = tasks.select_key_terms(features, units, cluster_count, options)
    vectors = tasks.fold_terms(features, key_terms.columns, options.fold)
    return assign_subjects(Fit(result.tree, units, features, cluster_count, key_terms, vectors), result, options)


def extract_features(sample: LanguageSample, result: Result) -> Fit:
    """Run `fit_language` on all terms, without assigning subjects."""
    return fit_language(replace(sample, free_cluster_count=0), result, Options(selector="none"), lambda fit, *_: fit)


@pause_gc()
def train_models(
    result: Result,
    samples: list[LanguageSample],
    options: Options,
    assign_subjects: AssignStage = tasks.run_k_means,
    assign_topics: TopicStage = tasks.assign_topics,
) -> tuple[Result, list[Fit]]:
    """Find each language's subjects and topics, name them, and train its classifier."""
    trained, fits = replace(result, sample=result.sample[:0], diagnostics=[]), []
    for sample in samples:
        fits.append(fit_language(sample, trained, options, assign_subjects))
        trained = replace(trained, tree=fits[-1].tree)
    for sample, fit in zip(samples, fits, strict=True):  # a second pass, so that subjects get the lowest ids
        fit = tasks.name_nodes(assign_topics(replace(fit, tree=trained.tree), options.seed))
        trained = tasks.train_classifier(trained, fit, sample, options)
    return taxonomy.mark_pending_after_training(result, trained), [replace(fit, tree=trained.tree) for fit in fits]


def retrain_classifiers(result: Result, texts: pd.DataFrame, options: Options, unnamed_ids: list[int]) -> Result:
    """Train on the units' current nodes, and give the nodes in `unnamed_ids` names and terms. Nothing else changes."""
    samples, _ = tasks.draw_samples(result, texts, options.language, None)
    tree, models = result.tree.copy(), dict(result.models)
    for sample in samples:
        if sample.language in models and (sample.units["node"] != taxonomy.NO_NODE).any():
            fit = extract_features(sample, replace(result, tree=tree))
            named_tree, models[sample.language] = taxonomy.name_nodes(fit).tree, taxonomy.train_model(fit)
            tree.nodes.update({node_id: named_tree[node_id] for node_id in unnamed_ids})
    return replace(result, tree=tree, models=models)


def predict_pending(result: Result, texts: pd.DataFrame, reject_novel: bool = False) -> Result:
    """Assign the pending units with the result's classifiers."""
    batches = taxonomy.iter_pending_batches(result, texts)
    predictions = tasks.predict_batch.map(batches, result.models, result.tree, result.embedder)
    return taxonomy.record_predictions(result, list(predictions), reject_novel)
