"""Parquet files."""

import io
import shutil
from collections.abc import Iterator
from tempfile import TemporaryFile

import pyarrow as pa
import pyarrow.parquet as pq

from ...common.limits import MAX_STREAMED_BYTES
from .._text_arrays import BATCH_ROWS, make_unique_names, to_text_array
from ._io import BLOCK_BYTES, check_size, open_binary, wrap_read_errors
from ._source import ReadContext, Source


def read_parquet(source: Source, context: ReadContext) -> Iterator[pa.Table]:
    path = source.path
    with open_binary(path) as file, TemporaryFile() as copy, wrap_read_errors(path, pa.ArrowException, UnicodeError):
        if not isinstance(file, io.BufferedReader):  # Parquet needs random access, which is slow in a gzip stream
            shutil.copyfileobj(file, copy)
            file = copy
        parquet = pq.ParquetFile(file, buffer_size=BLOCK_BYTES, pre_buffer=False)
        size = sum(parquet.metadata.row_group(index).total_byte_size for index in range(parquet.num_row_groups))
        check_size(path, size, size, MAX_STREAMED_BYTES)
        for batch in parquet.iter_batches(BATCH_ROWS) if parquet.metadata.num_rows else [parquet.read()]:
            batch.validate(full=True)
            table = pa.table(batch).flatten()
            table = table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")])
            yield pa.table(list(map(to_text_array, table.columns)), names=make_unique_names(table.column_names))
