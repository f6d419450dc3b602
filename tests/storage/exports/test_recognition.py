"""Version 0.2.0 wrote the files in `exports_0_2` from the result in `format_2`."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(autouse=True)
def copy_fixtures(cli_runner):
    shutil.copytree(FIXTURES / "format_2", "out")
    shutil.copytree(FIXTURES / "exports_0_2", "site")


@pytest.fixture
def old_tables(execute_sql):
    execute_sql(*Path("site/tables.sql").read_text("utf-8").splitlines())


@pytest.mark.parametrize(("database", "options"), [("sqlite", ["--refit"]), ("postgresql", [])], indirect=["database"])
def test_schedule_continues_after_edits_and_catalog_changes(cli_runner, database, old_tables, execute_sql, options):
    execute_sql("insert into microclust_units select * from microclust_units where id = 'v0007'")
    cli_runner.invoke("rename", "out", 1, "Space")
    catalog = cli_runner.three_subjects[:60].replace({"Watching the Perseids": "Watching the Perseids again"})
    targets = ("--export", "site/catalog.json", "--export", "site/catalog.xlsx", "--export", database)
    cli_runner.run_catalog(catalog, *targets, *options, "--accept")
    assert "Perseids again" in Path("site/catalog.json").read_text("utf-8")
    assert openpyxl.load_workbook("site/catalog.xlsx")["units"].max_row == 61
    assert execute_sql("select count(*), max(occurrence) from microclust_units") == [(60, 1)]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_added_primary_key_and_its_references_are_kept(cli_runner, database, old_tables, execute_sql):
    execute_sql(
        "alter table microclust_units add primary key (id)",
        "create table bookmarks (unit_id text references microclust_units (id) on delete cascade)",
        "insert into bookmarks values ('v0007'), ('v0008')",
    )
    cli_runner.invoke("rename", "out", 1, "Space")
    cli_runner.invoke("export", "out", "--to", database)
    assert execute_sql("select cluster_name from bookmarks join microclust_units on id = unit_id") == [("Space",)] * 2


def test_exports_of_another_result_are_refused(cli_runner, database, old_tables):
    cli_runner.three_subjects[:60].to_csv("other.csv", index=False)
    cli_runner.invoke("run", "other.csv", "--out", "other", "--clusters", 3)
    Path("other/.microclust/provenance.jsonl").unlink()  # as in a result of version 0.2.0
    for target in ("site/catalog.json", "site/catalog.xlsx", database):
        assert "--overwrite" in cli_runner.invoke("export", "other", "--to", target, exit_code=2)


@pytest.mark.parametrize(
    "edit_text",
    [
        lambda text: text.replace('"cluster_name":"Astronomy"', '"cluster_name":"In the kitchen"', 1),
        lambda text: text.replace("Astronomy", "Space"),
        lambda text: text.replace("Covers stars", "About stars"),
        lambda text: text.replace("Perseids", "Leonids"),
        lambda text: json.dumps(json.loads(text)),
        lambda text: '{"subjects": 1, "units": []}',
        lambda text: "[]",
        lambda text: "notes",
    ],
)
def test_edited_or_foreign_json_is_refused(cli_runner, edit_text):
    path = Path("site/catalog.json")
    path.write_text(edited := edit_text(path.read_text("utf-8")), "utf-8")
    assert "not an unedited export" in cli_runner.invoke("export", "out", "--to", path, exit_code=2)
    assert path.read_text("utf-8") == edited


def test_edited_workbook_is_refused(cli_runner):
    workbook = openpyxl.load_workbook("site/catalog.xlsx")
    workbook["units"]["G2"] = "Check this one"
    workbook.save("site/catalog.xlsx")
    assert "not an unedited export" in cli_runner.invoke("export", "out", "--to", "site/catalog.xlsx", exit_code=2)


def test_topics_of_format_1_may_share_ids_with_subjects(cli_runner, database, execute_sql):
    shutil.copytree(FIXTURES / "format_1_history", "first")
    cli_runner.invoke("export", "first", "--to", database)
    assert execute_sql("select distinct level, occurrence from microclust_nodes where id = 0 order by 1") == [
        (1, 1),
        (2, 2),
    ]
