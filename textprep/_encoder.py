"""Sentence encoders, loaded by name or directory, with an on-disk cache of their embeddings."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from hashlib import blake2b
from importlib import import_module
from pathlib import Path
from threading import Lock

import numpy as np

from ..common import InputError
from ._embedders import PROBE_TEXTS

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_TOKENS = 64  # the term counts cover the rest of the text
PROMPT_NAMES = ("clustering", "Clustering", "document", "passage")  # in order of preference

type EncodeFunction = Callable[[list[str]], np.ndarray]
_encode_lock = Lock()  # a model uses all cores, and its tokenizer is not thread-safe


@dataclass(frozen=True)
class Encoder:
    """An embedder with a cache. `model` is a directory or a Hugging Face model name."""

    model: str

    def encode(self, texts: Sequence[str], /) -> np.ndarray:
        """Return float16 embeddings, shape (n_texts, n_dimensions). Only uncached texts are encoded."""
        keys = [_hash_bytes(text.encode()) for text in texts]
        with _encode_lock:
            modified_time = max((file.stat().st_mtime for file in Path(self.model).rglob("*")), default=0)
            encode, cache_path = _load_model(self.model, modified_time)
            with closing(sqlite3.connect(cache_path, timeout=60)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                query = "SELECT * FROM vectors WHERE key = ?"
                blobs = dict(row for key in keys for row in database.execute(query, [key]))
                if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in blobs}:
                    vectors = encode(list(missing.values())).astype(np.float16)
                    new_blobs = {key: vector.tobytes() for key, vector in zip(missing, vectors, strict=True)}
                    database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new_blobs.items())
                    blobs |= new_blobs
        return np.array([np.frombuffer(blobs[key], np.float16) for key in keys])


def _hash_bytes(content: bytes) -> bytes:
    return blake2b(content, digest_size=16).digest()


@cache
def _load_model(model: str, modified_time: float) -> tuple[EncodeFunction, Path]:
    """Return the encode function and its cache file. A new `modified_time` of the directory forces a reload."""
    # The backends are optional dependencies that read these variables on import, so they are imported on demand.
    for variable in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_PROGRESS_BARS"):
        os.environ.setdefault(variable, "1")
    if Path(model).is_absolute() and not Path(model).is_dir():
        raise InputError(f"The encoder directory {model} does not exist. It is required on every worker machine.")
    try:
        hub = import_module("huggingface_hub")
        encode = import_module("._onnx", __package__).load_onnx(model, MAX_TOKENS) or _load_sentence_transformer(model)
        version = _hash_bytes(encode(PROBE_TEXTS).astype(np.float16).tobytes()).hex()
    except ImportError as error:
        raise InputError(
            "--encoder requires the encoder extra. In the source directory, run: pip install '.[encoder]'"
        ) from error
    except InputError:
        raise
    except Exception as error:  # the backends share no narrower exception class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot load the encoder {model!r} ({cause}). Check the name and the network connection, "
            "or pass --encoder a directory that contains a sentence-transformers model."
        ) from error
    return encode, hub.cached_assets_path("microclust") / f"{version}-{MAX_TOKENS}.sqlite"


def _load_sentence_transformer(model: str) -> EncodeFunction:
    """Prefer the local copy, so that a result keeps its encoder version and needs no network."""
    model_class = import_module("sentence_transformers").SentenceTransformer
    try:
        transformer = model_class(model, local_files_only=True)
    except OSError:
        transformer = model_class(model)
    transformer.max_seq_length = min(transformer.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    prompt_name = next(filter(transformer.prompts.get, PROMPT_NAMES), None)
    return partial(transformer.encode, prompt_name=prompt_name, show_progress_bar=False)
