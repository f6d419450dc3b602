"""Accuracy and speed against BERTopic and other peers: python -m benchmarks.peers [CATALOG ...]

Seconds are wall time from a table in memory to clusters. They include embedding, and exclude imports and compilation.
The peers use BERTopic's default embeddings: sentence-transformers with MiniLM, multilingual for non-English catalogs.
"""

import html
import re
import sys
import time
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from benchmarks._common import is_english, list_labelled_catalogs, print_table, read_text_table
from microclust import UnitClusterer
from microclust.clustering import score_agreement
from microclust.corpora import SAMPLE
from microclust.textprep import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, TEXT_FIELDS, Encoder, _words

#: The methods that receive precomputed embeddings. The embedding time is added to theirs.
EMBEDDING_METHODS = {"BERTopic, k-means", "MiniLM, k-means"}


@cache
def load_sentence_transformer(name: str):
    return import_module("sentence_transformers").SentenceTransformer(name, device="cpu")


def extract_plain_texts(catalog: pd.DataFrame) -> list[str]:
    texts = catalog.filter(TEXT_FIELDS).agg(". ".join, axis=1)
    return [html.unescape(re.sub("<[^>]+>", " ", text)) for text in texts]


def build_methods(catalog: pd.DataFrame, texts: list[str], embeddings: np.ndarray, seed: int) -> dict[str, Callable]:
    """Return, by name, functions that cluster the catalog and return its labels."""
    k, units = catalog["subject"].nunique(), catalog.filter(TEXT_FIELDS)
    kmeans = KMeans(k, n_init=10, random_state=seed)

    def run_lsa() -> np.ndarray:
        tfidf = TfidfVectorizer(stop_words="english", min_df=2, max_df=0.5, sublinear_tf=True).fit_transform(texts)
        return kmeans.fit_predict(normalize(TruncatedSVD(100, random_state=seed).fit_transform(tfidf)))

    def run_bertopic() -> list[int]:
        umap = import_module("umap").UMAP(
            n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=seed
        )
        model = import_module("bertopic").BERTopic(umap_model=umap, hdbscan_model=kmeans)
        return model.fit_transform(texts, embeddings)[0]

    def run_microclust(n_clusters: int | str, encoder: str | None = None) -> np.ndarray:
        for cached_function in (_words.split_words, _words.get_term, _words.lemmatize_word):
            cached_function.cache_clear()  # so that no run reuses the words of an earlier one
        return UnitClusterer(n_clusters, encoder=encoder, random_state=seed).fit_predict(units)

    return {
        "microclust": lambda: run_microclust(k),
        "microclust, encoder": lambda: run_microclust(k, "auto"),
        "microclust, count estimated": lambda: run_microclust("auto"),
        "BERTopic, k-means": run_bertopic,
        "MiniLM, k-means": lambda: kmeans.fit_predict(embeddings),
        "LSA, k-means": run_lsa,
    }


def measure_catalog(path: Path) -> list[dict]:
    """Return the scores and the seconds of each method."""
    catalog, rows = read_text_table(path), []
    texts = extract_plain_texts(catalog)
    transformer = load_sentence_transformer(ENGLISH_ENCODER if is_english(path) else MULTILINGUAL_ENCODER)
    transformer.encode(texts[:2])  # warm-up
    start = time.perf_counter()
    embeddings = transformer.encode(texts, normalize_embeddings=True)
    embedding_seconds = time.perf_counter() - start
    for name, method in build_methods(catalog, texts, embeddings, seed=0).items():
        start = time.perf_counter()
        clusters = method()
        elapsed = time.perf_counter() - start + (embedding_seconds if name in EMBEDDING_METHODS else 0)
        row = {"set": path.parent.name, "catalog": path.name.split(".")[0], "method": name, "seconds": elapsed}
        rows.append(row | score_agreement(catalog["subject"], clusters))
    return rows


def warm_up() -> None:
    """Import the libraries, load the models and compile the Numba kernels, including UMAP's approximate search."""
    measure_catalog(SAMPLE)
    Encoder(MULTILINGUAL_ENCODER).encode(["warm-up"])
    noise = np.random.default_rng(0).random((300, 8))
    import_module("umap").UMAP(force_approximation_algorithm=True, metric="cosine", n_epochs=11).fit(noise)


def main() -> None:
    paths = [*map(Path, sys.argv[1:])] or list_labelled_catalogs()
    # An empty embedding cache makes the encoder embed every text.
    with TemporaryDirectory() as directory, patch("huggingface_hub.cached_assets_path", return_value=Path(directory)):
        warm_up()
        results = pd.DataFrame([row for path in paths for row in measure_catalog(path)])
    for name, rows in results.groupby("set", sort=False):
        accuracies = rows.pivot_table("accuracy", "catalog", "method", sort=False)
        total_seconds = rows.groupby("method", sort=False)["seconds"].sum()
        summary = {
            "mean": accuracies.mean(),
            "total seconds": total_seconds,
            "speed, BERTopic = 1": total_seconds["BERTopic, k-means"] / total_seconds,
        }
        print_table(f"Accuracy and time: {name}", pd.concat([accuracies, pd.DataFrame(summary).T]))


if __name__ == "__main__":
    main()
