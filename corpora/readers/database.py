"""SQL databases, through SQLAlchemy."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import sqlalchemy as sa

from ...common import (
    HIDDEN,
    InputError,
    format_examples,
    load_secret,
    redact_driver_message,
    redact_secrets,
    split_password,
)
from ...common.limits import MAX_QUERY_ROW_COUNT
from .._text_arrays import make_text_array, make_unique_names, split_batches, to_text
from ._source import ReadContext, Source

PASSWORD_VARIABLE = "MICROCLUST_DB_PASSWORD"
FETCH_ROWS = 1000
_READ_QUERY = re.compile(r"(?:[\s(]|--.*\n|/\*(?s:.*?)\*/)*+(?:select|with|table|values)\b", re.IGNORECASE)
_READ_ONLY_STATEMENTS = {
    "sqlite": "PRAGMA query_only = ON",
    **dict.fromkeys(("postgresql", "mysql", "mariadb", "oracle"), "SET TRANSACTION READ ONLY"),
}


def check_database_url(address: str) -> None:
    """Raise InputError unless the scheme of `address` is a SQLAlchemy dialect."""
    scheme = re.split("[+:]", address.removeprefix("jdbc:"))[0]
    try:
        sa.dialects.registry.load("postgresql" if scheme == "postgres" else scheme)
    except sa.exc.NoSuchModuleError:
        raise InputError(
            f"{scheme}:// URLs are not supported: no SQLAlchemy dialect has that name. Give a local path, or a "
            "database URL such as postgresql://user@host/database."
        ) from None


@contextmanager
def connect_database(address: str, must_exist: bool = True) -> Iterator[sa.Connection]:
    """Open a connection without autocommit. Its errors are raised as InputError, with the password redacted."""
    check_database_url(address)
    location = redact_secrets(address)
    base_url, password = split_password(load_secret(address).removeprefix("jdbc:"))
    password = unquote("" if password == HIDDEN else password) or os.environ.get(PASSWORD_VARIABLE, "")
    try:
        url = sa.make_url(re.sub("^postgres(?:ql)?:", "postgresql+psycopg:", base_url))
        if url.get_backend_name() != "sqlite":
            url = url.set(password=password or None)
        elif must_exist and not Path(url.database or "").is_file():  # SQLite would create it
            raise InputError(f"{location} does not exist. A relative path follows three slashes, an absolute one four.")
        with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
            yield connection
    except InputError:
        raise
    except ImportError as error:
        package = "'.[postgres]' in microclust's directory" if "psycopg" in str(error) else "it"
        raise InputError(f"The driver for {location} is missing ({error}). With pip, install {package}.") from None
    except (sa.exc.SQLAlchemyError, ValueError, TypeError) as error:
        cause = redact_driver_message(str(getattr(error, "orig", error)), load_secret(address), password)
        raise InputError(f"{location}: {' '.join(cause.split())[:400]}") from None


def read_query(source: Source, context: ReadContext) -> Iterator[pa.Table]:
    """Stream the rows of `context.sql` as strings, in a read-only transaction that is rolled back."""
    with connect_database(source.name) as connection:
        if not (context.sql and _READ_QUERY.match(context.sql)):
            inspector = sa.inspect(connection)
            tables = format_examples([*inspector.get_table_names(), *inspector.get_view_names()], 40)
            raise InputError(
                f'{source} needs a read-only query, such as --sql "select id, title from videos". '
                f"Its tables are: {tables or 'none'}."
            )
        if statement := _READ_ONLY_STATEMENTS.get(connection.dialect.name):
            connection.exec_driver_sql(statement)
        result = connection.execution_options(yield_per=FETCH_ROWS, no_parameters=True).exec_driver_sql(context.sql)
        names, row_count = make_unique_names(result.keys()), 0
        rows = (tuple(map(to_text, row)) for fetched in result.partitions(FETCH_ROWS) for row in fetched)
        for batch in split_batches(rows, lambda row: sum(map(len, row))):
            row_count += len(batch)
            if row_count > MAX_QUERY_ROW_COUNT:
                raise InputError(f"The query exceeds the limit of {MAX_QUERY_ROW_COUNT:,} rows. Check its joins.")
            yield pa.table([make_text_array(cells) for cells in zip(*batch, strict=True)], names)
