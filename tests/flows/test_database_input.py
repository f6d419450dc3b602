import os
from pathlib import Path

import pytest

from microclust.common import InputError, redact_secrets
from microclust.corpora import SAMPLE, connect_database, read_catalog, stream_catalog
from microclust.flows import RunSettings
from tests.conftest import DATABASE_PASSWORD

SELECT_ALL = "select * from videos where title not like '%:x %' order by id;"


def test_query_gives_same_units_as_file(database):
    assert read_catalog(database, sql=SELECT_ALL).units.equals(read_catalog(SAMPLE).units)


def test_rows_are_streamed_as_text(database):
    sql = "-- all pairs\nselect 7 as id, a.title, null as description from videos a, videos b limit 20001"
    batches = list(stream_catalog(database, sql=sql))
    assert [len(batch) for batch in batches] == [20_000, 1]
    assert batches[1].units.loc[0, ["id", "description"]].tolist() == ["7", ""]


@pytest.mark.parametrize(
    "sql",
    [
        "delete from videos",
        "with gone as (delete from videos returning *) select * from gone",
        "with one as (select 1) delete from videos returning title",
        "select title from videos; commit; delete from videos; commit",
    ],
)
def test_query_cannot_write(database, sql):
    with pytest.raises(InputError):
        read_catalog(database, sql=sql)
    assert len(read_catalog(database, sql=SELECT_ALL)) == 300


def test_incremental_runs_and_assign_read_database(cli_runner, database):
    output = cli_runner.invoke("run", database, "--out", "out", exit_code=2)
    assert "Its tables are: videos" in output
    output += cli_runner.invoke("run", database, "--sql", "select nothing from videos", "--out", "out", exit_code=2)
    output += cli_runner.invoke("run", database, "--sql", SELECT_ALL, "--out", "out")
    assert "unchanged" in cli_runner.invoke("run", database, "--out", "out")
    with connect_database(database) as connection:
        connection.exec_driver_sql("insert into videos (id, title) values ('new', 'A telescope for faint galaxies')")
        connection.commit()
    output += cli_runner.invoke("run", database, "--out", "out")
    assert cli_runner.read_changes()[["change", "id"]].to_numpy().tolist() == [["new", "new"]]
    output += cli_runner.invoke("assign", database, "--model", "out", "--out", "assigned.csv")
    assert cli_runner.read_table("assigned.csv")["cluster"].tolist() == cli_runner.read_units()["cluster"].tolist()
    assert "s3cr" not in f"{output} {cli_runner.read_status()}"
    assert not any(b"s3cr" in content for content in cli_runner.read_files().values())


def test_password_is_read_from_environment(postgres_server, monkeypatch):
    monkeypatch.setenv("MICROCLUST_DB_PASSWORD", "wrong-password")
    with pytest.raises(InputError, match="authentication failed") as error:
        read_catalog(postgres_server, sql="select 'Cells' as title")
    assert "wrong-password" not in str(error.value)
    monkeypatch.setenv("MICROCLUST_DB_PASSWORD", DATABASE_PASSWORD)
    assert len(read_catalog(postgres_server, sql="select 'Cells' as title")) == 1


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:s3cr@t@localhost/db",
        "postgresql://me:s3cr et@localhost/db?application_name=a@b",
        "postgres://localhost/db?user=me&password=s3cr",
        "mssql+pyodbc:///?odbc_connect=UID%3Dme%3BPWD%3Ds3cr",
    ],
)
def test_password_is_redacted_in_settings_and_errors(url, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    settings = RunSettings(inputs=[url], out="out")
    with pytest.raises(InputError) as error:
        RunSettings(inputs=url, out="out")
    assert "s3cr" not in f"{settings!r} {settings.given()} {error.value} {redact_secrets(url)}"


def test_missing_sqlite_file_is_not_created(cli_runner):
    assert "does not exist" in cli_runner.invoke(
        "run", "sqlite:///typo.db", "--sql", SELECT_ALL, "--out", "out", exit_code=2
    )
    assert not Path("typo.db").exists()
