"""One language's vectorizer and classifier as a .npz file, which formats 2 and 3 share."""

import json
from dataclasses import fields
from pathlib import Path

import numpy as np

from ..clustering import Classifier
from ..taxonomy import Model
from ..textprep import Vectorizer

VECTORIZER_ARRAYS = ("idf", "boilerplate", "probe")
VECTORIZER_SCALARS = ("affixes", "whole_words")
STORED_NAMES = {"log_frequencies": "commonness", "novelty_threshold": "threshold", "median_similarity": "typical"}


def save_model(model: Model, path: Path) -> None:
    vectorizer = model.vectorizer
    arrays = {name: getattr(vectorizer, name) for name in (*VECTORIZER_ARRAYS, *VECTORIZER_SCALARS)}
    arrays |= {STORED_NAMES.get(name, name): array for name, array in vars(model.classifier).items()}
    words = json.dumps([vectorizer.terms.tolist(), vectorizer.surface_forms.tolist()])  # a string array would be padded
    np.savez(path, words=words.encode(), **arrays)


def load_models(paths: dict[str, Path], leaves_by_language: dict[str, list[int]]) -> dict[str, Model]:
    models = {}
    for index, (language, leaves) in enumerate(leaves_by_language.items()):
        with paths[f"classifier-{index}.npz"].open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        terms, surface_forms = map(np.array, json.loads(arrays["words"].item()))
        parameters = {name: arrays[name] for name in VECTORIZER_ARRAYS}
        parameters |= {name: arrays[name].item() for name in VECTORIZER_SCALARS if name in arrays}
        stored_names = {field.name: STORED_NAMES.get(field.name, field.name) for field in fields(Classifier)}
        classifier = Classifier(**{name: arrays[key] for name, key in stored_names.items() if key in arrays})
        models[language] = Model(Vectorizer(language, terms, surface_forms, **parameters), classifier, leaves)
    return models
