"""Accuracy on labelled catalogs: python -m benchmarks.accuracy [DIRECTORY] [--only TABLE ...]

A catalog is a CSV file with a title, a description and a `subject` column. The subjects are the ground truth. A fit
receives them only in the tables that measure the effect of labels.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks._common import SEEDS, get_data_path, print_table, read_catalogs, read_text_table
from microclust import UnitClusterer, textprep
from microclust.clustering import score_agreement

type Catalogs = dict[str, pd.DataFrame]
type Scores = dict[str, float]


def compute_accuracy(subjects: pd.Series, clusters: np.ndarray) -> float:
    """Return the percentage of correct units under the best one-to-one matching of clusters to subjects."""
    return score_agreement(subjects, clusters)["accuracy"]


def fit_catalog(catalog: pd.DataFrame, seed: int, **parameters) -> UnitClusterer:
    """Fit a catalog without its ground truth. `n_clusters` defaults to the true number of subjects."""
    parameters.setdefault("n_clusters", catalog["subject"].nunique())
    units = catalog.drop(columns=["subject", "domain"], errors="ignore")
    return UnitClusterer(random_state=seed, **parameters).fit(units)


def make_dominated_catalog(catalog: pd.DataFrame) -> pd.DataFrame:
    """Return the largest subject and a subsample of up to four others, so that the largest has 80% of the units."""
    largest, *others = catalog["subject"].value_counts().index[:5]
    majority, minority = catalog[catalog["subject"] == largest], catalog[catalog["subject"].isin(others)]
    return pd.concat([majority, minority.groupby("subject").head(len(majority) // 4 // len(others))], ignore_index=True)


def score_given_count(catalog: pd.DataFrame, seed: int) -> Scores:
    model, subjects = fit_catalog(catalog, seed), catalog["subject"]
    is_confident = model.units_["confidence"].rank(method="first", pct=True) > 0.5
    scores = score_agreement(subjects, model.labels_)
    return {
        "accuracy": scores["accuracy"],
        "NMI": scores["nmi"],
        "accuracy above median confidence": compute_accuracy(subjects[is_confident], model.labels_[is_confident]),
    }


def score_estimated_count(catalog: pd.DataFrame, seed: int) -> Scores:
    clusters = fit_catalog(catalog, seed, n_clusters="auto").labels_
    subsample = catalog.drop(catalog.sample(frac=0.01, random_state=seed).index)
    subsample_clusters = fit_catalog(subsample, seed, n_clusters="auto").labels_
    return {
        "accuracy": compute_accuracy(catalog["subject"], clusters),
        "ARI without 1% of the rows": score_agreement(clusters[subsample.index], subsample_clusters)["ari"],
        "estimated count": len(set(clusters) - {-1}),
        "true count": catalog["subject"].nunique(),
    }


def score_encoder(catalog: pd.DataFrame, seed: int) -> Scores:
    return {"accuracy": compute_accuracy(catalog["subject"], fit_catalog(catalog, seed, encoder="auto").labels_)}


def compute_unlabelled_accuracy(catalog: pd.DataFrame, labelled_rows: pd.Index, seed: int, **parameters) -> float:
    """Fit with the labels of `labelled_rows`, and return the percentage of other rows with their subject's name."""
    model = fit_catalog(catalog.assign(known=catalog["subject"][labelled_rows]), seed, labels="known", **parameters)
    return 100 * (model.units_["cluster_name"].to_numpy() == catalog["subject"]).drop(labelled_rows).mean()


def score_five_labels(catalog: pd.DataFrame, seed: int) -> Scores:
    labelled_rows = catalog.sample(frac=1, random_state=seed).groupby("subject").head(5).index
    return {
        "count given": compute_unlabelled_accuracy(catalog, labelled_rows, seed),
        "count estimated": compute_unlabelled_accuracy(catalog, labelled_rows, seed, n_clusters="auto"),
    }


def score_labels_and_courses(catalog: pd.DataFrame, seed: int) -> Scores:
    subjects, labelled_rows = catalog["subject"], catalog.sample(frac=0.8, random_state=seed).index
    tfidf = TfidfVectorizer(sublinear_tf=True).fit_transform(catalog["title"] + " " + catalog["description"])
    classifier = LogisticRegression(alpha=1 / 30, max_iter=300).fit(tfidf[labelled_rows], subjects[labelled_rows])
    shuffled = catalog.assign(course=catalog["course"].sample(frac=1, random_state=seed).to_numpy())
    return {
        "80% labelled": compute_unlabelled_accuracy(catalog, labelled_rows, seed, n_clusters="auto"),
        "logistic regression": 100 * (classifier.predict(tfidf) == subjects).drop(labelled_rows).mean(),
        "no course": compute_accuracy(subjects, fit_catalog(catalog, seed).labels_),
        "course": compute_accuracy(subjects, fit_catalog(catalog, seed, course="course").labels_),
        "shuffled courses": compute_accuracy(subjects, fit_catalog(shuffled, seed, course="course").labels_),
    }


def score_dominant_subject(catalog: pd.DataFrame, seed: int) -> Scores:
    catalog = make_dominated_catalog(catalog)
    subjects, scores = catalog["subject"], {}
    is_minority = subjects != subjects.mode()[0]
    for name, n_clusters in (("count given", subjects.nunique()), ("count estimated", "auto")):
        clusters = fit_catalog(catalog, seed, n_clusters=n_clusters).labels_
        predicted = subjects.groupby(clusters).transform(lambda members: members.mode()[0])
        scores[f"accuracy, {name}"] = compute_accuracy(subjects, clusters)
        scores[f"minority recall, {name}"] = 100 * (predicted == subjects)[is_minority].mean()
    return scores


def score_non_english(catalog: pd.DataFrame, seed: int) -> Scores:
    """Compare with k-means on TF-IDF, using the same tokenizer, stop words and stemmer."""
    model = fit_catalog(catalog, seed)
    language = model.result_.diagnostics[0].language
    tokens = textprep.tokenize_fields(textprep.clean_fields(catalog.assign(transcript="")))
    words = textprep.remove_stop_words(tokens, language)
    terms = textprep.count_terms(words, textprep.lemmatize_words(words, language))
    tfidf = TfidfTransformer().fit_transform(terms.content.toarray())
    baseline = KMeans(catalog["subject"].nunique(), n_init=10, random_state=seed).fit_predict(tfidf)
    return {
        "microclust": compute_accuracy(catalog["subject"], model.labels_),
        "TF-IDF, k-means": compute_accuracy(catalog["subject"], baseline),
    }


def read_non_english_catalogs() -> Catalogs:
    edx = read_text_table(get_data_path("catalogs/edx_courses.csv"))
    spanish = edx[edx["language"] == "Español"][["title", "description", "subject"]].reset_index(drop=True)
    return {
        "icourse163_zh": read_text_table(get_data_path("catalogs/icourse163_zh.csv")),
        "edx_courses, Spanish": spanish,
    }


def print_scores(title: str, score: Callable[[pd.DataFrame, int], Scores], catalogs: Catalogs) -> None:
    """Print each score's mean over the seeds, by catalog."""
    means = {name: pd.DataFrame([score(catalog, seed) for seed in SEEDS]).mean() for name, catalog in catalogs.items()}
    table = pd.DataFrame(means)
    print_table(title, table.assign(mean=table.mean(axis=1)).T)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path)
    parser.add_argument("--only", nargs="+", metavar="TABLE")
    arguments = parser.parse_args()
    catalogs = read_catalogs(arguments.directory)
    tables = {
        "given": ("Subject count given", score_given_count, catalogs),
        "found": ("Subject count estimated", score_estimated_count, catalogs),
        "encoder": ("With the encoder, subject count given", score_encoder, catalogs),
        "labels": ("Five labels per subject", score_five_labels, catalogs),
        "dominant": ("One subject has 80% of the units", score_dominant_subject, catalogs),
    }
    if not arguments.directory:
        khan = {"khan_videos": read_text_table(get_data_path("catalogs/khan_videos.csv"))}
        tables["khan"] = ("Labels and courses", score_labels_and_courses, khan)
        tables["languages"] = ("Other languages", score_non_english, read_non_english_catalogs())
    for name in arguments.only or tables:
        print_scores(*tables[name])


if __name__ == "__main__":
    main()
