import json
import os
import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from microclust.storage import Snapshot


def read_tree():
    return json.loads(Path("out/taxonomy.json").read_bytes())


def flatten_nodes(branches):
    return [node for branch in branches for node in (branch, *flatten_nodes(branch["children"]))]


def test_tree_has_codes_descriptions_counts_and_unique_slugs(cli_runner):
    names = ["Astronomy", "Crème cooking", "C++", "C#", "C++ > Basics", "C# > Basics", "天文"]
    pd.DataFrame({"name": names, "code": list("ABCDEFG"), "description": "On it."}).to_csv("tree.csv", index=False)
    cli_runner.run_catalog(cli_runner.three_subjects, "--taxonomy", "tree.csv", "--closed")
    by_code = {node["code"]: node for node in flatten_nodes(read_tree()["subjects"]) if node["code"]}
    expected_slugs = ["astronomy", "creme-cooking", "c-plus-plus", "c-sharp", "basics", "c-sharp-basics", "天文"]
    assert [by_code[code]["slug"] for code in "ABCDEFG"] == expected_slugs
    assert by_code["A"]["description"] == "On it."
    counts = {str(node["id"]): node["units"] for node in read_tree()["subjects"] if node["units"]}
    assert counts == cli_runner.read_units()["cluster"][lambda cells: cells != ""].value_counts().to_dict()


def test_slugs_survive_renames_merges_and_runs(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects[:-5], "--clusters", 3)
    first, second, _ = read_tree()["subjects"]
    cli_runner.invoke("rename", "out", first["id"], "Something else")
    cli_runner.invoke("merge", "out", first["id"], second["id"])
    cli_runner.run_catalog(cli_runner.three_subjects)
    merged = read_tree()["subjects"][0]
    assert (merged["name"], merged["slug"]) == ("Something else", first["slug"])
    assert merged["merged"] == [{"id": second["id"], "slug": second["slug"]}]
    assert "in use" in cli_runner.invoke("rename", "out", first["id"], "A", "--slug", second["slug"], exit_code=2)
    cli_runner.invoke("rename", "out", first["id"], "A", "--slug", "My own")
    assert read_tree()["subjects"][0]["slug"] == "my-own"
    cli_runner.invoke("undo", "out")
    assert read_tree()["subjects"][0] == merged


def test_json_has_tree_and_all_units(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects)
    cli_runner.invoke("export", "out", "--to", "site/catalog.json")
    exported = json.loads(Path("site/catalog.json").read_bytes())
    assert exported["subjects"] == read_tree()["subjects"]
    expected_names = list(cli_runner.read_units()["cluster_name"].items())
    assert [(unit["id"], unit["cluster_name"]) for unit in exported["units"]] == expected_names
    slugs = {node["slug"] for node in flatten_nodes(read_tree()["subjects"])}
    assert {unit["slug"] for unit in exported["units"]} - {None} <= slugs
    assert "belongs to a result directory" in cli_runner.invoke("export", "out", "--to", "out/run.json", exit_code=2)


def test_workbook_keeps_strings_and_round_trips_through_apply(cli_runner):
    catalog = cli_runner.three_subjects.reset_index(drop=True)
    catalog.loc[0, ["id", "title"]] = ["007", "=1+1 telescopes"]
    cli_runner.run_catalog(catalog, "--clusters", 3)
    cli_runner.invoke("export", "out", "--to", "units.xlsx")
    files = cli_runner.read_files()
    assert "Nothing has changed" in cli_runner.invoke("apply", "out", "units.xlsx")
    assert cli_runner.read_files() == files
    workbook = openpyxl.load_workbook("units.xlsx")
    sheet, choices = workbook["units"], [cell.value for cell in workbook["subjects"]["A"]]
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [("007", "s"), ("=1+1 telescopes", "s")]
    (drop_down,) = sheet.data_validations.dataValidation
    assert (drop_down.formula1, str(drop_down.sqref)) == ("subjects!$A$1:$A$3", f"C2:C{len(catalog) + 1}")
    sheet["C2"] = other = next(name for name in choices if name != sheet["C2"].value)
    workbook.save("units.xlsx")
    cli_runner.invoke("apply", "out", "units.xlsx")
    moved = cli_runner.read_changes().query("change == 'moved'")
    assert moved[["id", "cluster_name"]].to_numpy().tolist() == [["007", other]]


def test_result_replaced_during_export_is_not_mixed_with_its_successor(cli_runner, monkeypatch):
    cli_runner.run_catalog(cli_runner.three_subjects)
    read_snapshot = Snapshot.read

    def read_then_publish(store):
        monkeypatch.setattr(Snapshot, "read", read_snapshot)
        snapshot = read_snapshot(store)
        cli_runner.run_catalog(cli_runner.three_subjects[::-1])
        return snapshot

    monkeypatch.setattr(Snapshot, "read", read_then_publish)
    cli_runner.invoke("export", "out", "--to", "site.json")
    exported = pd.DataFrame(json.loads(Path("site.json").read_bytes())["units"])
    assert exported[["id", "title"]].equals(cli_runner.three_subjects[["id", "title"]].reset_index(drop=True))


def test_long_title_is_exported_whole(cli_runner):
    catalog = cli_runner.three_subjects[:40].reset_index(drop=True)
    catalog.loc[0, "title"] = title = "Telescopes, " * 25 + "end"
    cli_runner.run_catalog(catalog, "--export", "a.json", "--export", "a.xlsx")
    assert json.loads(Path("a.json").read_bytes())["units"][0]["title"] == title
    assert openpyxl.load_workbook("a.xlsx")["units"]["B2"].value == title
    files = cli_runner.read_files()
    cli_runner.invoke("apply", "out", "a.xlsx")
    assert cli_runner.read_files() == files


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("name", ["catalog.xlsx", "catalog.json", "inputs/catalog.json"])
def test_input_is_never_replaced(cli_runner, name, has_record):
    (path := Path(name)).parent.mkdir(exist_ok=True)
    catalog = cli_runner.three_subjects[:40]
    catalog.to_excel(path, index=False) if path.suffix == ".xlsx" else catalog.to_json(path, orient="records")
    content, run_command = path.read_bytes(), ("run", path.parts[0], "--out", "out")
    assert "is an input" in cli_runner.invoke(*run_command, "--export", name, exit_code=2)
    assert not Path("out").exists()
    cli_runner.invoke(*run_command)
    if not has_record:
        Path("out/.microclust/provenance.jsonl").unlink()
    assert "an input" in cli_runner.invoke("export", "out", "--to", name, "--overwrite", exit_code=2)
    assert path.read_bytes() == content


def test_edited_workbook_is_replaced_only_with_overwrite(cli_runner, store):
    command = ("export", "out", "--to", "review.xlsx")
    cli_runner.invoke(*command)
    workbook = openpyxl.load_workbook("review.xlsx")
    workbook["units"]["C2"] = "Corrected"
    workbook.save("review.xlsx")
    assert "has changed since it was exported" in cli_runner.invoke(*command, exit_code=2)
    assert openpyxl.load_workbook("review.xlsx")["units"]["C2"].value == "Corrected"
    cli_runner.invoke(*command, "--overwrite")
    assert openpyxl.load_workbook("review.xlsx")["units"]["C2"].value != "Corrected"
    cli_runner.invoke(*command)


def test_own_export_is_replaced_after_undo_and_move(cli_runner, store):
    cli_runner.invoke("rename", "out", 0, "Renamed")
    cli_runner.invoke("export", "out", "--to", "site/a.json")
    cli_runner.invoke("undo", "out")
    shutil.move("out", "moved")
    shutil.move("site", "public")
    cli_runner.invoke("export", "moved", "--to", "public/a.json")
    assert "Renamed" not in Path("public/a.json").read_text("utf-8")


def test_export_of_another_result_of_the_same_catalog_is_not_replaced(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects[:40], "--export", "a.json")
    output = cli_runner.invoke("run", "catalog.csv", "--out", "other", "--export", "a.json", exit_code=2)
    assert "a.json is not an unedited export of other" in output


def test_export_is_repeatable_without_chmod(cli_runner, store, monkeypatch):
    def reject_chmod(*arguments, **options):
        raise PermissionError(1, "Operation not permitted")

    cli_runner.invoke("export", "out", "--to", "a.json")
    cli_runner.invoke("rename", "out", 0, "Renamed")
    monkeypatch.setattr(os, "chmod", reject_chmod)
    cli_runner.invoke("export", "out", "--to", "a.json")
    assert "Renamed" in Path("a.json").read_text("utf-8")


def test_export_from_read_only_result_is_repeatable(cli_runner, monkeypatch):
    cli_runner.run_catalog(cli_runner.three_subjects[:40])
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # permissions do not restrict root
    files = cli_runner.read_files()
    for target in ["a.json", "a.xlsx", "sqlite:///a.db"] * 2:
        cli_runner.invoke("export", "out", "--to", target)
    assert cli_runner.read_files() == files
