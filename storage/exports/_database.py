"""Export to a table of nodes and a table of units in a database, which one result owns."""

import re
from pathlib import Path
from zlib import crc32

import pandas as pd
import sqlalchemy as sa

from ...common import InputError
from ...corpora import connect_database
from ...taxonomy import Result, build_node_records, build_node_table
from .._provenance import Provenance
from .._snapshot import Snapshot
from ._recognition import has_units_of
from ._table_writer import TableWriter

LOCK_TIMEOUT_SECONDS = 300
NODE_DTYPES = {
    "id": "Int64",
    "slug": "str",
    "parent_slug": "str",
    "level": "Int64",
    "name": "str",
    "code": "str",
    "description": "str",
    "units": "Int64",
}


def write_database(url: str, prefix: str, snapshot: Snapshot, units: pd.DataFrame, overwrite: bool) -> None:
    """Update the tables in one transaction. Unchanged rows, and users' views, keys, columns and grants, stay."""
    if not re.fullmatch(r"(?:[a-z_][a-z0-9_]{0,55})?", prefix):
        raise InputError(f"The prefix {prefix!r} must consist of at most 56 lowercase letters, digits and underscores.")
    owner_id, directory = Provenance(snapshot.store.path).ensure_owner_id(), snapshot.store.path.resolve()
    owner = pd.DataFrame({"id": [owner_id], "directory": [str(directory).encode(errors="replace").decode()]})
    with connect_database(url, must_exist=False) as connection:
        frames = {"export": owner, "nodes": _build_node_rows(snapshot.result), "units": units}
        writers = [TableWriter(connection, prefix + name, frame) for name, frame in frames.items()]
        owner_writer, node_writer, unit_writer = writers
        _acquire_lock(connection, prefix)
        for writer in writers:
            writer.open_table()
        if not overwrite and (other := _find_other_owner(owner_writer, unit_writer, snapshot)):
            raise InputError(
                f"The tables {prefix}nodes and {prefix}units of {url} belong to {other}. Give another --prefix "
                "(--export-prefix in a run), or take them over with `microclust export --overwrite`."
            )
        node_writer.release_values("slug")
        for writer in writers:
            writer.upsert_rows()
        for writer in reversed(writers):  # last, so that no unit refers to a deleted node
            writer.delete_obsolete_rows()
        connection.commit()


def _acquire_lock(connection: sa.Connection, prefix: str) -> None:
    """Serialize the exports to `prefix`, including the creation of its tables."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_TIMEOUT_SECONDS * 1000}")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    elif connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")  # to see the lock holder's rows
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({crc32(f'microclust {prefix}'.encode())})")


def _find_other_owner(owner_writer: TableWriter, unit_writer: TableWriter, snapshot: Snapshot) -> str:
    """Describe the result whose units the table holds, or return "" if it is empty or holds those of `snapshot`."""
    owners = owner_writer.stored_rows.query("id != ''")  # a read-only result directory may have no id
    if unit_writer.stored_rows.empty:
        return ""
    if owners.empty:
        may_be_own = not Provenance(snapshot.store.path).is_complete()
        return "" if may_be_own and has_units_of(snapshot.result, unit_writer.stored_rows) else "another result"
    owner_id, directory = owners["id"].iloc[0], Path(owners["directory"].iloc[0])
    # A result directory keeps its tables when it is moved, but a copy does not share them.
    is_copy = Provenance(directory).read_owner_id() == owner_id and not directory.samefile(snapshot.store.path)
    is_own = owner_id == owner_writer.rows["id"].iloc[0] and not is_copy
    return "" if is_own else f"another result, exported from {directory}"


def _build_node_rows(result: Result) -> pd.DataFrame:
    nodes = build_node_table(result)
    records = build_node_records(result.tree, nodes)
    for node_id, record in records.items():
        record["parent_slug"] = records.get(nodes.at[node_id, "parent"], {}).get("slug")
        record["level"] = len(result.tree.get_path(node_id))
    rows = pd.DataFrame(records.values(), columns=list(NODE_DTYPES)).astype(NODE_DTYPES)
    return rows.sort_values(["level", "id"])  # parents first, in case a user's foreign key refers to them
