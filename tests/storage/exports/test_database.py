import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import mssql, oracle

from microclust.corpora import connect_database
from microclust.storage.exports import _table_writer, export_result

COUNT_UNITS = "select count(*) from microclust_units"
CREATE_BOOKMARKS = "create table bookmarks (unit_id text references microclust_units (id) {})"
postgres_only = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


@pytest.fixture
def export_tables(cli_runner, store, database):
    """A function that exports the 41 units of `store` to `database`, which has been called once."""

    def invoke_export(*options, directory="out", exit_code=0):
        return cli_runner.invoke("export", directory, "--to", database, *options, exit_code=exit_code)

    assert "s3cr" not in invoke_export()
    return invoke_export


def test_users_keys_views_and_columns_survive_updates_and_removals(cli_runner, export_tables, execute_sql):
    execute_sql(
        CREATE_BOOKMARKS.format("on delete cascade"),
        "insert into bookmarks values ('v0001'), ('v0002')",
        "create table featured (node_id integer references microclust_nodes (id) on delete set null)",
        "insert into featured values (0)",
        "create view titles as select title from microclust_units",
        "alter table microclust_units add rating integer",
        "update microclust_units set rating = 5",
    )
    cli_runner.invoke("merge", "out", 0, 1)
    cli_runner.invoke("rename", "out", 0, "50% O'Neil")
    cli_runner.run_catalog(cli_runner.sample[:40].replace({"v0003": "'); drop table videos; --\0"}))
    export_tables()
    assert execute_sql("select * from bookmarks order by 1") == [("v0001",), ("v0002",)]
    assert execute_sql("select name from featured join microclust_nodes on id = node_id") == [("50% O'Neil",)]
    assert execute_sql("select id from microclust_nodes where level = 1 order by 1") == [(0,), (2,)]
    assert execute_sql("select count(*) from titles") == [(40,)]
    assert execute_sql("select count(*) from microclust_units where rating = 5") == [(39,)]
    assert execute_sql("select count(*) from microclust_units where cluster = 1") == [(0,)]


@postgres_only
def test_unchanged_rows_are_not_written(export_tables, execute_sql):
    select_versions = "select id, xmin::text from microclust_units order by id"
    versions = execute_sql(select_versions)
    export_tables()
    assert execute_sql(select_versions) == versions


@postgres_only
def test_restricting_foreign_key_rolls_back_the_whole_export(cli_runner, export_tables, execute_sql):
    execute_sql(CREATE_BOOKMARKS.format(""), "insert into bookmarks values ('copy')")
    cli_runner.invoke("rename", "out", 0, "Renamed")
    cli_runner.run_catalog(cli_runner.sample[:40])
    assert "bookmarks" in export_tables(exit_code=2)
    assert execute_sql("select id from microclust_nodes where name = 'Renamed'") == []
    assert execute_sql(COUNT_UNITS) == [(41,)]


def test_new_node_may_take_the_slug_of_a_removed_one(cli_runner, export_tables, execute_sql):
    execute_sql("create unique index slugs on microclust_nodes (slug)")
    pd.DataFrame({"id": ["v0001"], "cluster_name": ["Extra"]}).to_csv("corrections.csv", index=False)
    for _ in range(2):
        cli_runner.invoke("apply", "out", "corrections.csv")
        export_tables()
        cli_runner.invoke("undo", "out")
    assert execute_sql("select slug from microclust_nodes where name = 'Extra'") == [("extra",)]


def test_repeated_ids_stay_repeated_unless_a_foreign_key_needs_them_unique(cli_runner, export_tables, execute_sql):
    cli_runner.run_catalog(pd.concat([cli_runner.sample[:40], cli_runner.sample[40:41].assign(id="v0001")]))
    execute_sql(CREATE_BOOKMARKS.format(""))
    assert "repeats the ids v0001, but a foreign key of bookmarks" in export_tables(exit_code=2)
    execute_sql("drop table bookmarks")
    export_tables()
    assert execute_sql("select occurrence from microclust_units where id = 'v0001' order by 1") == [(1,), (2,)]
    cli_runner.run_catalog(cli_runner.sample[:40])
    export_tables()
    assert execute_sql(CREATE_BOOKMARKS.format(""), COUNT_UNITS) == [(40,)]


def test_tables_of_another_result_need_overwrite(cli_runner, export_tables, execute_sql):
    cli_runner.sample[:30].to_csv("other.csv", index=False)
    cli_runner.invoke("run", "other.csv", "--out", "other", "--clusters", 3)
    assert "Give another --prefix" in export_tables(directory="other", exit_code=2)
    export_tables("--prefix", "p" * 56, directory="other")
    assert execute_sql(COUNT_UNITS) == [(41,)]
    export_tables("--overwrite", directory="other")
    assert "belong to another result" in export_tables(exit_code=2)
    assert execute_sql(COUNT_UNITS) == [(30,)]


def test_moved_result_keeps_its_tables_but_a_copy_does_not_share_them(export_tables):
    shutil.copytree("out", "copy")
    assert "belong to another result" in export_tables(directory="copy", exit_code=2)
    shutil.move("out", "moved")
    export_tables(directory="moved")


def test_foreign_table_is_never_overwritten(export_tables, execute_sql, database):
    execute_sql("alter table videos rename to my_units")
    assert "not microclust's" in export_tables("--prefix", "my_", "--overwrite", exit_code=2)
    with connect_database(database) as connection:
        assert not sa.inspect(connection).has_table("my_nodes")
    assert execute_sql("select count(*) from my_units") == [(300,)]


def test_concurrent_first_exports_write_each_row_once(store, database, execute_sql):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(export_result, [store.path] * 3, [database] * 3))
    assert execute_sql(COUNT_UNITS) == [(41,)]


@postgres_only
def test_exports_that_wait_for_a_lock_write_each_row_once(export_tables, store, database, execute_sql):
    execute_sql("truncate microclust_units, microclust_nodes")
    with ThreadPoolExecutor(2) as pool, connect_database(database) as connection:
        connection.exec_driver_sql("lock table microclust_units in share mode")
        futures = [pool.submit(export_result, store.path, database) for _ in range(2)]
        while execute_sql("select count(*) from pg_stat_activity where wait_event_type = 'Lock'") != [(2,)]:
            assert not any(future.done() for future in futures)
            time.sleep(0.02)
        connection.commit()
    assert all("41 units" in future.result() for future in futures)
    assert execute_sql(COUNT_UNITS) == [(41,)]
    assert execute_sql("select count(*) from microclust_nodes where level = 1") == [(3,)]


@pytest.mark.parametrize(
    ("dialect", "expected"),
    [(mssql.dialect(deprecate_large_types=True), "title NVARCHAR(max)"), (oracle.dialect(), "id VARCHAR2(440 CHAR)")],
)
def test_text_is_unicode_and_keys_are_comparable(dialect, expected):
    table = _table_writer.define_table("units", pd.DataFrame({"id": ["a"], "title": ["b"]}))
    assert expected in str(sa.schema.CreateTable(table).compile(dialect=dialect))
