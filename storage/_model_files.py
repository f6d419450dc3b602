"""A `Result` on disk, as JSON, Parquet and NumPy arrays. Nothing is pickled, so loading executes no code.

Tables are stored in chunks, so that an edit rewrites only the chunks that it changes.
"""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ..clustering import FitDiagnostics
from ..common import InputError
from ..corpora import write_parquet
from ..taxonomy import (
    ASSIGNMENT_DEFAULTS,
    IDENTITY_DTYPES,
    Journal,
    JournalEntry,
    Node,
    NodeChange,
    NodeState,
    Result,
    Tree,
)
from ._classifier_file import load_models, save_model
from ._files import FileSource
from ._format_1 import load_format_1
from ._format_2 import load_format_2
from ._pointer import FORMAT_VERSION

CHUNK_ROWS = 50_000
METADATA_FIELDS = ("encoder", "closed", "notes", "questions", "calibration", "version", "next_key")


def list_model_files(result: Result, base: Result, base_paths: dict[str, Path]) -> dict[str, FileSource]:
    """Return the source of each file of the model directory. If `result` is an edit of `base`, they share files."""
    sources: dict[str, FileSource] = {"model.json": partial(_save_metadata, result)}
    base_classifiers = [model.classifier for model in base.models.values()]
    for index, model in enumerate(result.models.values()):
        name = f"classifier-{index}.npz"
        is_shared = name in base_paths and model.classifier is base_classifiers[index]
        sources[name] = base_paths[name] if is_shared else partial(save_model, model)
    base_tables = _get_tables(base)
    for table_name, table in _get_tables(result).items():
        is_unchanged = table_name == "units" or table is base_tables[table_name]  # no edit changes an identity
        for index, start in enumerate(range(0, max(len(table), 1), CHUNK_ROWS)):
            name, rows = f"{table_name}-{index}.parquet", slice(start, start + CHUNK_ROWS)
            is_shared = name in base_paths and (is_unchanged or table[rows].equals(base_tables[table_name][rows]))
            sources[name] = base_paths[name] if is_shared else partial(write_parquet, table[rows])
    return sources


def load_result(paths: dict[str, Path], location: Path) -> Result:
    """Load a result of the current format or an earlier one, from the files of its model directory."""
    try:
        metadata = json.loads(paths["model.json"].read_bytes())
        if load_format := {1: load_format_1, 2: load_format_2, FORMAT_VERSION: _load_format_3}.get(metadata["format"]):
            diagnostics = list(map(_parse_diagnostics, metadata["findings"]))
            return replace(load_format(paths, metadata), diagnostics=diagnostics)
    except (OSError, ValueError, LookupError, TypeError, EOFError, BadZipFile) as error:
        message = f"The model in {location} is damaged ({error}). Restore it, or run into a new directory."
        raise InputError(message) from error
    raise InputError(
        f"The model in {location} has format version {metadata['format']}, and this microclust reads up to "
        f"version {FORMAT_VERSION}. Upgrade microclust."
    )


def _get_tables(result: Result) -> dict[str, pd.DataFrame]:
    return {
        "units": result.units[list(IDENTITY_DTYPES)],
        "assignments": result.units[list(ASSIGNMENT_DEFAULTS)],
        "absent": result.absent_units,
        "sample": result.sample,
        "history": result.history,
        "journal": result.journal.units,
    }


def _save_metadata(result: Result, path: Path) -> None:
    metadata = {
        "format": FORMAT_VERSION,
        "nodes": list(result.tree.nodes.values()),
        "next_id": result.tree.next_id,
        "former_states": result.tree.former_states,
        "leaves": {language: model.leaves for language, model in result.models.items()},
        "findings": result.diagnostics,
        "journal": result.journal.entries,
        "row_counts": {name: len(table) for name, table in _get_tables(result).items()},
        **{name: getattr(result, name) for name in METADATA_FIELDS},
    }
    path.write_text(json.dumps(metadata, default=vars), "utf-8")


def _load_format_3(paths: dict[str, Path], metadata: dict[str, Any]) -> Result:
    tables = {}
    for name, row_count in metadata["row_counts"].items():
        chunks = [parquet.ParquetFile(paths[f"{name}-0.parquet"]).read()]
        while sum(map(len, chunks)) < row_count:
            chunks.append(parquet.ParquetFile(paths[f"{name}-{len(chunks)}.parquet"]).read())
        tables[name] = pa.concat_tables(chunks).to_pandas()
    nodes = {record["id"]: Node(**record) for record in metadata["nodes"]}
    states = {int(key): list(map(NodeState._make, rows)) for key, rows in metadata["former_states"].items()}
    entries = [
        JournalEntry(**record | {"node_changes": list(map(NodeChange._make, record["node_changes"]))})
        for record in metadata["journal"]
    ]
    return Result(
        Tree(nodes, metadata["next_id"], states),
        load_models(paths, metadata["leaves"]),
        units=pd.concat([tables["units"], tables["assignments"]], axis=1),
        absent_units=tables["absent"],
        sample=tables["sample"],
        history=tables["history"],
        journal=Journal(entries, tables["journal"]),
        **{name: metadata[name] for name in METADATA_FIELDS},
    )


def _parse_diagnostics(record: dict[str, Any]) -> FitDiagnostics:
    return replace(FitDiagnostics(**record), scores={int(count): score for count, score in record["scores"].items()})
