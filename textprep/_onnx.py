"""The encoder backend for ONNX exports with mean pooling. It avoids the 1 GB dependency on torch."""

import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError
from tokenizers import Tokenizer

from ..common import InputError

SUPPORTED_INPUTS = {"input_ids", "attention_mask", "token_type_ids"}
TOKENS_PER_BATCH = 1024


def load_onnx(model: str, max_tokens: int) -> Callable[[list[str]], np.ndarray] | None:
    """Return a function from texts to embeddings, or None if `model` is not a plain ONNX export."""
    if _fetch_file(model, "modules.json"):  # a sentence-transformers model
        return None
    if not (weights_path := _fetch_file(model, "onnx/model.onnx") or _fetch_file(model, "model.onnx")):
        return None
    try:
        onnxruntime = import_module("onnxruntime")
    except ImportError as error:
        raise InputError(_format_missing_runtime(model)) from error
    onnxruntime.disable_telemetry_events()  # the application may have imported it with telemetry enabled
    session = onnxruntime.InferenceSession(weights_path, providers=["CPUExecutionProvider"])
    input_names = {model_input.name for model_input in session.get_inputs()}
    has_token_outputs = len(session.get_outputs()[0].shape) == 3
    if not input_names <= SUPPORTED_INPUTS or not has_token_outputs or _fetch_file(model, "1_Pooling/config.json"):
        raise InputError(
            f"The ONNX encoder {model!r} has unsupported inputs, outputs or pooling. "
            "Pass --encoder the sentence-transformers model that it was exported from."
        )
    tokenizer = Tokenizer.from_file(str(_fetch_file(model, "tokenizer.json")))
    tokenizer.enable_truncation(max_tokens)
    tokenizer.no_padding()

    def encode(texts: list[str]) -> np.ndarray:
        """Batch texts of equal token count, so that there is no padding and no result depends on its batch."""
        token_ids = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
        lengths = np.array([len(ids) for ids in token_ids])
        vectors: dict[int, np.ndarray] = {}
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * length // TOKENS_PER_BATCH)):
                ids = np.array([token_ids[row] for row in batch])
                inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
                hidden_states = session.run(None, {name: inputs[name] for name in input_names})[0]
                vectors.update(zip(batch, hidden_states.mean(axis=1), strict=True))
        return np.array([vectors[row] for row in range(len(texts))])

    return encode


def _format_missing_runtime(model: str) -> str:
    if sys.version_info >= (3, 15):
        return (
            f"The ONNX encoder {model!r} is unavailable: ONNX Runtime has no build for Python 3.15. "
            "Use Python 3.14, or pass a sentence-transformers model to --encoder."
        )
    return f"The ONNX encoder {model!r} requires the onnx extra. In the source directory, run: pip install '.[onnx]'"


def _fetch_file(model: str, name: str) -> Path | None:
    """Return the path of a model file, or None if the model has none. The network is used only on a cache miss."""
    if Path(model).is_dir():
        return path if (path := Path(model, name)).exists() else None
    if cached := try_to_load_from_cache(model, name):
        return Path(cached) if isinstance(cached, str) else None
    if all(isinstance(try_to_load_from_cache(model, file), str) for file in ("onnx/model.onnx", "tokenizer.json")):
        return None  # the cached export is complete
    try:
        return Path(hf_hub_download(model, name))
    except LocalEntryNotFoundError:
        raise  # a network failure, although it subclasses EntryNotFoundError
    except EntryNotFoundError:
        return None
