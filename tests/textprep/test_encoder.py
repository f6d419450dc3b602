import json
import os
import shutil
import subprocess
import sys
import warnings
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pandas as pd
import pytest

from microclust import textprep
from microclust.clustering import UnitClusterer, score_agreement
from microclust.common import InputError
from microclust.corpora import SAMPLE
from microclust.textprep import _encoder, _onnx
from tests.clustering.helpers import add_spanish_units
from tests.textprep.helpers import make_units

MODEL = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", lambda name: tmp_path)
    _encoder._load_model.cache_clear()


@pytest.fixture(scope="module")
def onnx_files():
    if not find_spec("onnxruntime"):
        pytest.skip("onnxruntime is not installed")
    try:
        return [_onnx._fetch_file(MODEL, name) for name in ("tokenizer.json", "onnx/model.onnx")]
    except OSError:
        pytest.skip("Hugging Face is unreachable")


@pytest.fixture
def transformers():
    with warnings.catch_warnings(action="ignore"):
        yield pytest.importorskip("sentence_transformers")


def embed_titles(titles, model=MODEL):
    fields = textprep.clean_fields(make_units(titles))
    return textprep.embed_units(pd.DataFrame(index=titles), fields, textprep.Encoder(model))


def test_directory_matches_model_name_and_embeddings_are_cached(onnx_files, tmp_path, monkeypatch):
    titles = ["Tuning a guitar", "Restringing a banjo", "Filing a tax return"]
    vectors = embed_titles(titles)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2

    for file in onnx_files:
        shutil.copy(file, tmp_path)
    embedded, (encode, cache_file) = [], _encoder._load_model(str(tmp_path), 0)

    def record_and_encode(texts):
        embedded.extend(texts)
        return encode(texts)

    monkeypatch.setattr(_encoder, "_load_model", lambda *_: (record_and_encode, cache_file))
    np.testing.assert_array_equal(embed_titles([*titles, "Bread"], str(tmp_path))[:3], vectors)
    assert embedded == ["Bread"]


def test_encoder_improves_accuracy_on_titles(onnx_files):
    sample = pd.read_csv(SAMPLE)
    plain, encoded = (UnitClusterer(7, encoder=encoder).fit(sample["title"]) for encoder in (None, MODEL))
    before, after = (score_agreement(sample["subject"], model.labels_)["accuracy"] for model in (plain, encoded))
    assert after > before
    assert len(set(encoded.predict(["Roasting vegetables in the oven", "Minor chords on the piano"])) - {-1}) == 2


def test_missing_extra_error_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(InputError, match=r"pip install .*\[encoder\]"):
        UnitClusterer(encoder=MODEL).fit(["Bread", "Guitar"])


@pytest.mark.parametrize(
    ("python_version", "expected"), [((3, 14), r"pip install '\.\[onnx\]'"), ((3, 15), "no build for Python 3.15")]
)
def test_missing_onnx_runtime_error_names_the_cause(monkeypatch, tmp_path, python_version, expected):
    (tmp_path / "model.onnx").touch()
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(_onnx, "sys", SimpleNamespace(version_info=python_version))
    with pytest.raises(InputError, match=expected):
        embed_titles(["Bread"], str(tmp_path))


def test_offline_error_suggests_a_local_directory(monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match="network connection, or pass --encoder a directory"):
        embed_titles(["Bread"])


def test_onnx_runtime_is_imported_with_telemetry_disabled(onnx_files):
    code = f"""
import os, sys
from microclust.textprep import Encoder
def print_setting_on_import(event, args):
    if event == "import" and args[0].startswith("onnxruntime"):
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(print_setting_on_import)
Encoder({MODEL!r}).encode(["Bread"])"""
    env = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    output = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert set(output.split()) == {"1"}


def test_custom_onnx_pooling_and_missing_directory_are_rejected(onnx_files, tmp_path):
    for file in onnx_files:
        shutil.copy(file, tmp_path)
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    for directory, message in (
        (tmp_path, "unsupported inputs, outputs or pooling"),
        (tmp_path / "missing", "does not exist"),
    ):
        with pytest.raises(InputError, match=message):
            embed_titles(["Bread"], str(directory))


def test_model_pooling_and_prompt_are_used_and_changes_are_detected(transformers, cli_runner):
    model = transformers.SentenceTransformer(textprep.ENGLISH_ENCODER, prompts={"clustering": "About: "})
    model.save("model")
    pooling = Path("model/1_Pooling/config.json")
    mean_pooling = json.loads(pooling.read_text())
    pooling.write_text(
        json.dumps(
            {name: size for name, size in mean_pooling.items() if "dimension" in name}
            | {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
        )
    )
    expected = transformers.SentenceTransformer("model").encode(["About: Bread"])
    assert (expected @ model.encode(["About: Bread"]).T).item() < 0.9
    np.testing.assert_allclose(embed_titles(["Bread"], "model"), expected, atol=2e-3)
    cli_runner.run_catalog(cli_runner.three_subjects[:40], "--encoder", "model")
    pooling.write_text(json.dumps(mean_pooling))
    assert "have changed" in cli_runner.run_catalog(cli_runner.three_subjects[:50], exit_code=2)
    cli_runner.run_catalog(cli_runner.three_subjects[:50], "--refit")


def test_multilingual_encoder_gives_shared_subjects_across_languages(transformers, cli_runner):
    catalog = add_spanish_units(cli_runner.three_subjects)
    assert "--encoder would" in cli_runner.run_catalog(catalog, "--dry-run")
    cli_runner.run_catalog(catalog, "--clusters", 3, "--encoder")
    assert cli_runner.read_summary()["settings"]["encoder"] == textprep.MULTILINGUAL_ENCODER
    assert (cli_runner.find_subject("cocina"), cli_runner.find_subject("cielo")) == (
        cli_runner.find_subject("Cooking"),
        cli_runner.find_subject("Astronomy"),
    )
    assert "unchanged" in cli_runner.run_catalog(catalog, "--encoder")
