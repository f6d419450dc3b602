"""Making a database table equal to a frame, by writing only the rows that differ."""

from typing import Any

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.schema import conv

from ...common import InputError, format_examples

BATCH_SIZE = 10_000
KEY_COLUMNS = ["id", "occurrence"]  # ids may repeat; `occurrence` numbers the rows of one id from 1
TESTED_DIALECTS = ("postgresql", "sqlite")
NUMBER_TYPES: dict[str, Any] = {"i": sa.Integer, "f": sa.Float}  # by dtype kind
TEXT_TYPE = sa.UnicodeText()
#: MySQL, SQL Server and Oracle cannot index unbounded text. SQL Server limits a key to 900 bytes.
KEY_TEXT_TYPE = sa.Unicode(440).with_variant(sa.Text(), *TESTED_DIALECTS)


def define_table(name: str, rows: pd.DataFrame) -> sa.Table:
    columns = []
    for column, dtype in rows.dtypes.items():
        text_type = KEY_TEXT_TYPE if column in ("id", "slug", "parent_slug") else TEXT_TYPE
        columns.append(sa.Column(column, NUMBER_TYPES.get(dtype.kind, text_type), primary_key=column in KEY_COLUMNS))
    return sa.Table(name, sa.MetaData(), *columns)


class TableWriter:
    """Call `open_table`, `upsert_rows` and `delete_obsolete_rows`, in that order and in one transaction."""

    def __init__(self, connection: sa.Connection, name: str, rows: pd.DataFrame) -> None:
        texts = {column: cells.str.replace("\0", "") for column, cells in rows.items() if cells.dtype == "str"}
        rows = rows.assign(**texts)  # PostgreSQL rejects NUL
        self.rows = rows.assign(occurrence=rows.groupby("id").cumcount() + 1)
        self.stored_rows, self._lacks_key = self.rows[:0], False
        self._connection, self._table = connection, define_table(name, self.rows)
        self._quoted_name = connection.dialect.identifier_preparer.quote(name)

    def open_table(self) -> None:
        """Create the table or check its columns, lock it against other writers, and read `stored_rows`."""
        connection, name = self._connection, self._table.name
        self._table.create(connection, checkfirst=True)
        missing = set(self.rows) - {column["name"] for column in sa.inspect(connection).get_columns(name)}
        if missing - {"occurrence"}:
            raise InputError(f"The database has a table {name} that is not microclust's. Give another --prefix.")
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql(f"LOCK TABLE {self._quoted_name} IN SHARE ROW EXCLUSIVE MODE")
        columns = [sa.literal(1) if column.name in missing else column for column in self._table.columns]
        result = connection.execute(sa.select(*columns).with_for_update().execution_options(yield_per=BATCH_SIZE))
        dtypes = self.rows.dtypes.to_dict()
        batches = (pd.DataFrame(batch, columns=list(dtypes)).astype(dtypes) for batch in result.partitions())
        self.stored_rows = pd.concat([self.rows[:0], *batches], ignore_index=True)
        self._lacks_key = bool(missing)

    def release_values(self, column: str) -> None:
        """Clear `column` in the obsolete rows whose value a new row takes, because it may have a unique index."""
        obsolete = _subtract_rows(self.stored_rows, self.rows, ["id"])
        if row_ids := obsolete["id"][obsolete[column].isin(self.rows[column])].tolist():
            self._connection.execute(self._table.update().where(self._table.c.id.in_(row_ids)).values({column: None}))

    def upsert_rows(self) -> None:
        if self._lacks_key:
            self._add_key()
        if not self.rows["id"].is_unique:
            self._drop_id_index()
        changed = _subtract_rows(self.rows, self.stored_rows, list(self.rows))
        new = _subtract_rows(changed, self.stored_rows, KEY_COLUMNS)
        self._execute_batches(self._table.insert(), new)
        updated = changed.drop(new.index).rename(columns={column: f"key_{column}" for column in KEY_COLUMNS})
        self._execute_batches(self._table.update().where(self._match_key()), updated)

    def delete_obsolete_rows(self) -> None:
        obsolete = _subtract_rows(self.stored_rows, self.rows, KEY_COLUMNS)[KEY_COLUMNS]
        try:
            self._execute_batches(self._table.delete().where(self._match_key()), obsolete[::-1].add_prefix("key_"))
        except sa.exc.IntegrityError as error:
            raise InputError(
                f"Nothing was exported: a foreign key refers to a row of {self._table.name} that the result no longer "
                f"has. Delete the reference, or give the key an ON DELETE action. {' '.join(str(error.orig).split())}"
            ) from None
        is_indexable = self._connection.dialect.name in TESTED_DIALECTS and self.rows["id"].is_unique
        if is_indexable and not self._list_id_constraints():  # a foreign key to `id` alone requires this index
            self._define_index(["id"]).create(self._connection)

    def _add_key(self) -> None:
        """Upgrade a table of version 0.2.0. Rows with a repeated id cannot be told apart, so they are written anew."""
        connection, alter_table = self._connection, f"ALTER TABLE {self._quoted_name}"
        is_repeated = self.stored_rows["id"].duplicated(keep=False)
        repeated_ids = sa.select(self._table.c.id).group_by(self._table.c.id).having(sa.func.count() > 1).subquery()
        connection.execute(self._table.delete().where(self._table.c.id.in_(sa.select(repeated_ids))))
        self.stored_rows = self.stored_rows[~is_repeated]
        connection.exec_driver_sql(f"{alter_table} ADD occurrence INTEGER DEFAULT 1 NOT NULL")
        if sa.inspect(connection).get_pk_constraint(self._table.name)["constrained_columns"]:
            return
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql(f"{alter_table} ADD PRIMARY KEY (id, occurrence)")
        elif connection.dialect.name == "sqlite":  # it cannot add a primary key
            self._define_index(KEY_COLUMNS).create(connection)

    def _drop_id_index(self) -> None:
        """Allow repeated ids, unless the user's own constraints need unique ones."""
        index, constraints = self._define_index(["id"]), self._list_id_constraints()
        own_name = self._connection.dialect.identifier_preparer.format_index(index)
        references = [
            f"a foreign key of {table}"
            for (_, table), keys in sa.inspect(self._connection).get_multi_foreign_keys().items()
            if any(key["referred_table"] == self._table.name and key["referred_columns"] == ["id"] for key in keys)
        ]
        if constraints and (obstacles := [name for name in constraints if name != own_name] + references):
            repeated_ids = format_examples(self.rows["id"][self.rows["occurrence"] == 2].tolist())
            raise InputError(
                f"Nothing was exported: the result repeats the ids {repeated_ids}, but {obstacles[0]} requires "
                f"{self._table.name}.id to be unique. Make the ids unique, or put the key on (id, occurrence)."
            )
        if constraints:
            index.drop(self._connection)

    def _list_id_constraints(self) -> list[str]:
        """Return the names of the keys and indexes that make `id` unique."""
        inspector, name = sa.inspect(self._connection), self._table.name
        indexes = [index for index in inspector.get_indexes(name, include_auto_indexes=True) if index["unique"]]
        names = [str(index["name"]) for index in indexes if index["column_names"] == ["id"]]
        return ["your primary key"] if inspector.get_pk_constraint(name)["constrained_columns"] == ["id"] else names

    def _define_index(self, columns: list[str]) -> sa.Index:
        name = conv(f"{self._table.name}_unique_{'_'.join(columns)}")  # truncated to the dialect's limit
        return sa.Index(name, *(self._table.c[column] for column in columns), unique=True)

    def _match_key(self) -> sa.ColumnElement[bool]:
        return sa.and_(*(self._table.c[column] == sa.bindparam(f"key_{column}") for column in KEY_COLUMNS))

    def _execute_batches(self, statement: sa.Executable, rows: pd.DataFrame) -> None:
        for start in range(0, len(rows), BATCH_SIZE):
            batch = pa.Table.from_pandas(rows[start : start + BATCH_SIZE], preserve_index=False)
            self._connection.execute(statement, batch.to_pylist())


def _subtract_rows(rows: pd.DataFrame, others: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Return the `rows` that equal no row of `others` in `columns`."""
    matches = rows[columns].merge(others[columns].drop_duplicates(), how="left", indicator=True)
    return rows[(matches["_merge"] == "left_only").to_numpy()]
