from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from microclust.common import InputError
from microclust.editing import MoveIntoNode, NewNode, ResultEditor
from microclust.storage import _model_files
from microclust.storage._files import list_files, write_files
from microclust.storage._model_files import METADATA_FIELDS, list_model_files, load_result
from microclust.taxonomy import Result


@pytest.fixture
def result(store, monkeypatch):
    """A result with a journal entry and former states, which is stored in chunks of 10 rows."""
    monkeypatch.setattr(_model_files, "CHUNK_ROWS", 10)
    editor = ResultEditor(store.path, defer_files=True)
    editor.execute(MoveIntoNode(NewNode("Физика"), ["v0005"]))
    return editor.get_snapshot().result


def save_result(result, directory):
    write_files(directory, list_model_files(result, Result(), {}))
    return list_files(directory)


def test_result_round_trips(result, tmp_path):
    expected = replace(result, calibration=0.25, closed=True, absent_units=result.units[:2])
    actual = load_result(save_result(expected, tmp_path / "model"), tmp_path)
    for name in ("diagnostics", *METADATA_FIELDS):
        assert getattr(actual, name) == getattr(expected, name), name
    assert list(map(vars, actual.tree.nodes.values())) == list(map(vars, expected.tree.nodes.values()))
    assert actual.journal.entries == expected.journal.entries != []
    for name in ("units", "absent_units", "sample", "history"):
        pd.testing.assert_frame_equal(getattr(actual, name), getattr(expected, name), obj=name)
    pd.testing.assert_frame_equal(actual.journal.units, expected.journal.units)
    for language, model in expected.models.items():
        assert actual.models[language].leaves == model.leaves
        np.testing.assert_equal(astuple(actual.models[language].vectorizer), astuple(model.vectorizer))
        np.testing.assert_equal(vars(actual.models[language].classifier), vars(model.classifier))


def test_only_changed_chunks_are_written(result, tmp_path):
    paths, units = save_result(result, tmp_path / "model"), result.units.copy()
    units.loc[25, "words"] = "changed"
    sources = list_model_files(replace(result, units=units), result, paths)
    assert {name for name in sources if not isinstance(sources[name], Path)} == {"model.json", "assignments-2.parquet"}


def test_missing_chunk_is_reported(result, tmp_path):
    paths = save_result(result, tmp_path / "model")
    del paths["units-4.parquet"]
    with pytest.raises(InputError, match="is damaged"):
        load_result(paths, tmp_path)


def test_pickled_array_is_rejected(result, tmp_path):
    paths = save_result(result, tmp_path / "model")
    with np.load(paths["classifier-0.npz"]) as archive:
        arrays = dict(archive)
    np.savez(paths["classifier-0.npz"], **arrays | {"idf": arrays["idf"].astype(object)})
    with pytest.raises(InputError, match="allow_pickle"):
        load_result(paths, tmp_path)
