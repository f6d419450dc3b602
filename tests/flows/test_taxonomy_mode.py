"""Runs with a taxonomy file, and changes to that file between runs."""

from pathlib import Path

import pandas as pd

from microclust import UnitClusterer
from tests.flows.taxonomy_helpers import SUBJECT_NAMES, compute_name_accuracy, run_with_taxonomy

NESTED_TAXONOMY = [
    "STEM",
    "  Science",
    "    Astronomy",
    "    Statistics",
    "  Python programming",
    "Cooking",
    "Arts > Photography",
    "Arts > Music theory",
    "Personal finance",
]


def run_with_taxonomy_table(cli_runner, table):
    lines = table.to_csv(index=False).splitlines()
    return run_with_taxonomy(cli_runner, lines, file_name="taxonomy.csv")


def test_command_and_estimator_classify_by_names_alone(cli_runner):
    names = [*SUBJECT_NAMES, "Knitting"]
    assert "No units were assigned to: Knitting." in run_with_taxonomy(cli_runner, names)
    units = cli_runner.read_units()
    assert compute_name_accuracy(units) > 0.9
    assert cli_runner.read_table("out/clusters.csv").iloc[-1][["cluster_name", "units"]].tolist() == ["Knitting", "0"]
    model = UnitClusterer(taxonomy=names).fit(cli_runner.sample)
    assert model.units_["cluster_name"].tolist() == units["cluster_name"].tolist()


def test_descriptions_classify_units_and_codes_are_published(cli_runner):
    lines = ["name;description;code", "Red;recipes and baking;R1", "Green;stars and planets;007", "Blue;Python code;B"]
    run_with_taxonomy(cli_runner, lines, catalog=cli_runner.three_subjects, file_name="taxonomy.csv")
    units = cli_runner.read_units()
    expected_codes = {"Cooking": "R1", "Astronomy": "007", "Python programming": "B"}
    assert (units["cluster_code"] == units["subject"].map(expected_codes)).mean() > 0.9


def test_run_and_assign_classify_into_leaves_of_nested_taxonomy(cli_runner):
    run_with_taxonomy(cli_runner, NESTED_TAXONOMY)
    units, expected_path = cli_runner.read_units(), "STEM > Science > Astronomy"
    assert units["cluster_path"][units["subject"] == "Astronomy"].mode()[0] == expected_path
    Path("new.csv").write_text("title\nMoons of the planets through a telescope")
    cli_runner.invoke("assign", "new.csv", "--model", "out", "--out", "assigned.csv")
    assigned = cli_runner.read_table("assigned.csv").iloc[0]
    assert assigned[["topic_name", "cluster_path"]].tolist() == ["Science", expected_path]


def test_unmatched_units_form_new_subject_unless_closed(cli_runner):
    assert "form new subjects" in run_with_taxonomy(cli_runner, SUBJECT_NAMES[:-1])
    assert cli_runner.find_subject("Music theory") == "6"
    assert "Changes: none" not in cli_runner.run_catalog(cli_runner.sample, "--closed")
    assert set(cli_runner.read_units()["cluster_name"]) == set(SUBJECT_NAMES[:-1])


def test_incremental_run_adds_no_subject_to_closed_taxonomy(cli_runner):
    names = ["Astronomy", "Cooking", "Python programming"]
    run_with_taxonomy(cli_runner, names, "--closed", catalog=cli_runner.three_subjects)
    cli_runner.run_catalog(cli_runner.sample)
    assert set(cli_runner.read_units()["cluster_name"]) == set(names)


def test_incremental_run_assigns_new_units_to_empty_node(cli_runner):
    run_with_taxonomy(cli_runner, SUBJECT_NAMES, catalog=cli_runner.sample.query("subject != 'Music theory'"))
    cli_runner.run_catalog(cli_runner.sample)
    assert cli_runner.find_subject("Music theory") == "6"


def test_taxonomy_combines_with_labels_and_courses(cli_runner):
    catalog = cli_runner.sample.assign(known=["music THEORY"] + [""] * 299)
    run_with_taxonomy(cli_runner, SUBJECT_NAMES, "--labels", "known", "--course", "course", catalog=catalog)
    units = cli_runner.read_units()
    assert units["cluster_name"].iloc[0] == "Music theory"
    assert compute_name_accuracy(units) > 0.9


def test_taxonomy_added_to_existing_result_keeps_decisions_and_user_names(cli_runner):
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 7)
    music_id = cli_runner.find_subject("Music theory")
    cli_runner.invoke("rename", "out", music_id, "Tunes")
    cli_runner.invoke("move", "out", "Tunes", "v0001")
    run_with_taxonomy(cli_runner, SUBJECT_NAMES[:-1])
    names = cli_runner.read_units()["cluster_name"]
    assert cli_runner.find_subject("Music theory") == music_id
    assert names["v0001"] == "Tunes"
    assert set(names) == {*SUBJECT_NAMES[:-1], "Tunes"}


def test_changed_file_is_matched_by_code_and_name_and_keeps_edits(cli_runner):
    table = pd.DataFrame({"name": SUBJECT_NAMES, "code": [*"abcdef", ""], "parent": ""})
    run_with_taxonomy_table(cli_runner, table)
    cli_runner.invoke("rename", "out", "Astronomy", "The sky")
    before = cli_runner.read_units()
    table.loc[[0, 6], "name"] = ["Food", "MUSIC THEORY"]
    assert "Changes: 2 subjects renamed." in run_with_taxonomy_table(cli_runner, table[::-1])
    after = cli_runner.read_units()
    assert after["cluster"].equals(before["cluster"])
    assert {"Food", "The sky"} < set(after["cluster_name"])
    table.loc[2, "parent"] = "b"
    run_with_taxonomy_table(cli_runner, table)
    assert cli_runner.read_units()["topic"][before["cluster"] == "2"].eq("2").all()


def test_added_or_removed_node_reassigns_only_its_units(cli_runner):
    run_with_taxonomy(cli_runner, SUBJECT_NAMES[:-1], "--closed")
    before = cli_runner.read_units()
    run_with_taxonomy(cli_runner, SUBJECT_NAMES)
    extended = cli_runner.read_units()
    assert cli_runner.find_subject("Music theory") not in set(before["cluster"])
    assert set(extended["cluster_name"][extended["cluster"] != before["cluster"]]) == {"Music theory"}

    assert "no longer lists Cooking" in run_with_taxonomy(cli_runner, SUBJECT_NAMES[1:], exit_code=3)
    run_with_taxonomy(cli_runner, SUBJECT_NAMES[1:], "--accept")
    reduced, is_unaffected = cli_runner.read_units(), extended["cluster_name"] != "Cooking"
    assert reduced["cluster"][is_unaffected].equals(extended["cluster"][is_unaffected])
    assert "Cooking" not in set(reduced["cluster_name"])
