from types import SimpleNamespace

import numpy as np
import pandas as pd

from microclust import flows
from microclust.clustering import UnitVectors, normalize_rows, score_agreement
from microclust.clustering._knn_graph import build_knn_graph
from microclust.corpora import Catalog
from microclust.taxonomy import NO_NODE, LanguageSample, Result

SPANISH_TEMPLATES = {
    "cocina": "Cómo preparar {} en la cocina con aceite de oliva, ajo y sal: una receta fácil",
    "cielo": "Observamos {} con el telescopio, entre las estrellas y los planetas del cielo nocturno",
}
DISHES = "arroz pollo pescado sopa tortilla ensalada lentejas garbanzos paella gazpacho croquetas patatas gambas"
CELESTIAL_BODIES = (
    "Marte Júpiter Saturno Venus Neptuno Urano cometas galaxias nebulosas asteroides eclipses meteoros Orión"
)


def add_spanish_units(catalog):
    titles = [
        (subject, f"{SPANISH_TEMPLATES[subject].format(noun)} ({level})")
        for subject, nouns in (("cocina", DISHES), ("cielo", CELESTIAL_BODIES))
        for noun in nouns.split()
        for level in ("básico", "avanzado")
    ]
    return pd.concat(
        [catalog.drop(columns="id"), pd.DataFrame(titles, columns=["subject", "title"])], ignore_index=True
    )


def compute_accuracy(truth, labels):
    return score_agreement(truth, labels)["accuracy"]


def extract_features(texts):
    units = Catalog.from_data(texts).units.assign(seed_subject=NO_NODE)
    return flows.extract_features(LanguageSample("english", units, None), Result()).features


def make_blobs(sizes, centers, spread):
    """Return normalized Gaussian clusters and their labels."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(size=(len(truth), len(centers[0]))) * spread
    return normalize_rows((np.array(centers)[truth] + noise).astype(np.float32)), truth


def make_stage_inputs(points):
    """Return stub features and unit vectors for raw points."""
    corpus, transitions = SimpleNamespace(language=""), build_knn_graph(points)[0]
    return SimpleNamespace(corpus=corpus, semantic_vectors=points, transitions=transitions), UnitVectors(points)
