"""A result directory over time: incremental runs, refits, edits and undo."""

import pandas as pd
import pytest

from microclust.clustering import score_agreement
from microclust.taxonomy import _sampling

ASSIGNMENT_COLUMNS = ["cluster", "cluster_name", "topic", "topic_name"]


def extend_catalog(cli_runner, *subjects):
    """Return the catalog of three subjects, followed by the sample's units of each of `subjects`."""
    added = [cli_runner.sample[cli_runner.sample["subject"] == subject] for subject in subjects]
    return pd.concat([cli_runner.three_subjects, *added])


def test_new_subject_gets_new_id_and_known_units_keep_assignments(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects, "--clusters", 3)
    cli_runner.invoke("rename", "out", cli_runner.find_subject("Cooking"), "In the kitchen")
    before = cli_runner.read_units()
    assert "1 subject appeared" in cli_runner.run_catalog(extend_catalog(cli_runner, "Photography"), "--clusters", 3)
    after = cli_runner.read_units()
    assert after.loc[before.index, ASSIGNMENT_COLUMNS].equals(before[ASSIGNMENT_COLUMNS])
    assert set(after["cluster"]) - {""} == {"0", "1", "2", cli_runner.find_subject("Photography")}
    assert (after["cluster"].drop(before.index) == cli_runner.find_subject("Photography")).mean() > 0.75


def test_novel_units_stay_unassigned_until_they_form_subject(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects)
    extended = extend_catalog(cli_runner, "Music theory")
    assert "fits no subject" in cli_runner.run_catalog(extended[: len(cli_runner.three_subjects) + 4])
    novel_ids = cli_runner.read_units().query("note == 'fits no subject'").index
    assert len(novel_ids) >= 3
    cli_runner.run_catalog(extended)
    assert set(cli_runner.read_units()["cluster"][novel_ids]) == {cli_runner.find_subject("Music theory")} != {""}


def test_changes_list_new_edited_and_removed_units(cli_runner):
    catalog = cli_runner.three_subjects
    cli_runner.run_catalog(catalog[1:])
    updated = catalog[:-1].copy()
    updated.iloc[5, updated.columns.get_loc("title")] += " (revised)"
    assert "Changes: 1 new, 1 edited, 1 removed." in cli_runner.run_catalog(updated)
    assert cli_runner.read_changes()[["change", "id"]].to_numpy().tolist() == [
        ["new", updated["id"].iloc[0]],
        ["edited", updated["id"].iloc[5]],
        ["removed", catalog["id"].iloc[-1]],
    ]


def test_unchanged_input_is_detected_by_content(cli_runner):
    catalog = cli_runner.three_subjects
    cli_runner.run_catalog(catalog)
    files = cli_runner.read_files()
    catalog.to_csv("latest.csv", index=False)
    assert "unchanged" in cli_runner.invoke("run", "latest.csv", "--out", "out")
    assert cli_runner.read_files() == files
    catalog.replace("Cooking", "Cookery").to_csv("latest.csv", index=False)  # the same path and size
    assert "Changes: none." in cli_runner.invoke("run", "latest.csv", "--out", "out")
    assert "Cookery" in set(cli_runner.read_units()["subject"])


def test_settings_are_stored_and_change_only_with_refit(cli_runner):
    catalog = cli_runner.three_subjects
    cli_runner.run_catalog(catalog[5:], "--clusters", 2, "--seed", 4)
    assert "kept from the last run: clusters 2, seed 4" in cli_runner.run_catalog(catalog)
    assert "clusters was 2 and is 3" in cli_runner.run_catalog(catalog, "--clusters", 3, exit_code=2)
    assert "1 subject split" in cli_runner.run_catalog(catalog, "--clusters", 3, "--refit")
    assert set(cli_runner.read_units()["cluster"]) > {"0", "1"}


def test_refit_with_changed_settings_equals_first_run(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects, "--clusters", 8)
    cli_runner.run_catalog(cli_runner.three_subjects, "--refit", "--seed", 1)
    cli_runner.invoke("run", "catalog.csv", "--out", "first", "--clusters", 8, "--seed", 1)
    expected = cli_runner.read_table("first/units.csv")["cluster"]
    assert score_agreement(expected, cli_runner.read_units()["cluster"])["accuracy"] == 100


def test_ids_of_removed_or_undone_subjects_are_not_reused(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects, "--clusters", 3)
    cli_runner.run_catalog(extend_catalog(cli_runner, "Music theory"))
    issued_ids = {*cli_runner.read_units()["cluster"], *cli_runner.read_units()["topic"]}
    assert "subject went" in cli_runner.run_catalog(cli_runner.three_subjects, "--allow-shrink")
    cli_runner.run_catalog(extend_catalog(cli_runner, "Personal finance"))
    assert cli_runner.find_subject("Personal finance") not in issued_ids
    issued_ids |= {*cli_runner.read_units()["cluster"], *cli_runner.read_units()["topic"]}
    for _ in range(2):
        cli_runner.invoke("undo", "out")
    cli_runner.invoke("rename", "out", 0, "First")
    cli_runner.run_catalog(extend_catalog(cli_runner, "Music theory", "Photography"))
    assert cli_runner.find_subject("Photography") not in issued_ids


def test_refit_keeps_ids_and_is_suggested_only_when_it_improves_clarity(cli_runner):
    sample = cli_runner.sample
    cli_runner.run_catalog(sample[:280])
    assert "--refit" not in cli_runner.run_catalog(sample)
    before = cli_runner.read_units()
    cli_runner.run_catalog(sample, "--refit")
    assert (cli_runner.read_units()["cluster"] == before["cluster"]).mean() > 0.9

    sample[:10].to_csv("start.csv", index=False)
    cli_runner.invoke("run", "start.csv", "--out", "early")
    sample[:100].to_csv("start.csv", index=False)
    assert "Consider --refit" in cli_runner.invoke("run", "start.csv", "--out", "early")


def test_edits_survive_runs_and_refits(cli_runner):
    sample = cli_runner.sample
    cli_runner.run_catalog(sample[:280], "--clusters", 7)
    cooking, astronomy, python = map(cli_runner.find_subject, ("Cooking", "Astronomy", "Python programming"))
    cli_runner.invoke("merge", "out", cooking, astronomy)
    change = cli_runner.read_changes().iloc[0]
    assert change[["change", "cluster", "old_cluster"]].tolist() == ["subject merged", cooking, astronomy]
    cli_runner.invoke("rename", "out", cooking, "Evenings")
    unit_id = cli_runner.read_units().query(f"cluster == '{python}'").index[0]
    cli_runner.invoke("move", "out", "evenings", unit_id)
    subject_count = cli_runner.read_summary()["subjects"]

    edited = sample.assign(title=sample["title"].mask(sample["id"] == unit_id, "Python loops and lists"))
    for options in ((), ("--refit",), ("--refit", "--seed", 1), ("--refit", "--clusters", "auto")):
        cli_runner.run_catalog(edited, *options)
        units = cli_runner.read_units()
        assert cli_runner.find_subject("Cooking") == cli_runner.find_subject("Astronomy") == cooking
        assert units.loc[unit_id, ["cluster_name", "confidence"]].tolist() == ["Evenings", "1"]
        assert astronomy not in set(units["cluster"])
        assert "auto" in options or cli_runner.read_summary()["subjects"] == subject_count


@pytest.mark.parametrize("options", [(), ("--refit", "--text", "description")])
def test_subjects_persist_when_every_text_changes(cli_runner, options):
    cli_runner.run_catalog(cli_runner.three_subjects, "--clusters", 3)
    cli_runner.invoke("rename", "out", cli_runner.find_subject("Cooking"), "In the kitchen")
    before = cli_runner.read_units()
    assert " edited" in cli_runner.run_catalog(cli_runner.three_subjects.assign(tags="video"), *options)
    assert (cli_runner.read_units()["cluster"] == before["cluster"]).mean() > 0.8
    assert "In the kitchen" in set(cli_runner.read_units()["cluster_name"])


def test_renamed_subject_survives_refit_with_fewer_clusters(cli_runner):
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 7)
    smallest = cli_runner.read_table("out/clusters.csv")["cluster"][-2:]
    for cluster in smallest:
        cli_runner.invoke("rename", "out", cluster, f"Mine {cluster}")
    before = cli_runner.read_units().query("cluster in @smallest")
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 3, "--refit")
    assert cli_runner.read_summary()["subjects"] == 3
    assert (cli_runner.read_units()["cluster_name"][before.index] == before["cluster_name"]).mean() > 0.8


def test_move_follows_unit_whose_id_changes(cli_runner):
    catalog = cli_runner.three_subjects
    cli_runner.run_catalog(catalog)
    unit_id = catalog.query("subject == 'Cooking'")["id"].iloc[0]
    astronomy = cli_runner.find_subject("Astronomy")
    cli_runner.invoke("move", "out", astronomy, unit_id)
    cli_runner.run_catalog(catalog.assign(id="new-" + catalog["id"]), "--refit")
    assert cli_runner.read_units()["cluster"][f"new-{unit_id}"] == astronomy


def test_labels_added_later_name_existing_subjects(cli_runner):
    catalog = cli_runner.three_subjects
    cli_runner.run_catalog(catalog)
    before = cli_runner.read_units()
    labels = (catalog["subject"] + " class").where(catalog.groupby("subject").cumcount() < 4, "")
    cli_runner.run_catalog(catalog.assign(known=labels), "--labels", "known", "--refit")
    after = cli_runner.read_units()
    assert (after["cluster"] == before["cluster"]).mean() > 0.9
    assert (after["cluster_name"] == after["subject"] + " class").mean() > 0.9


def test_changed_label_moves_unit_into_renamed_subject(cli_runner):
    three_subjects = cli_runner.three_subjects
    catalog = three_subjects.assign(known=three_subjects["subject"].where(three_subjects.index < 60, ""))
    cli_runner.run_catalog(catalog, "--labels", "known")
    cli_runner.invoke("rename", "out", "Cooking", "Food")
    row = catalog.index[catalog["known"] == "Astronomy"][0]
    catalog.loc[row, "known"] = "cooking"
    assert "Changes: 1 moved." in cli_runner.run_catalog(catalog)
    change = cli_runner.read_changes().iloc[0]
    assert change[["id", "cluster_name", "old_name"]].tolist() == [catalog["id"][row], "Food", "Astronomy"]


def test_units_with_same_generic_title_are_assigned_by_course(cli_runner):
    parts = cli_runner.three_subjects.drop_duplicates("subject").assign(title="Part 2", description="")
    catalog = pd.concat([cli_runner.three_subjects, parts]).drop(columns="id")
    cli_runner.run_catalog(catalog[:-1], "--course", "course", "--clusters", 3)
    cli_runner.run_catalog(catalog)
    assert "moved" not in cli_runner.run_catalog(catalog[::-1])
    units = cli_runner.read_units()[:3]
    assert units["cluster"].tolist() == [cli_runner.find_subject(subject) for subject in units["subject"]]
    assert set(units["note"]) == {"placed with its course"}


def test_units_outside_training_sample_keep_assignments(cli_runner, monkeypatch):
    monkeypatch.setattr(_sampling, "MAX_SAMPLE_SIZE", 150)
    cli_runner.run_catalog(cli_runner.sample[:250], "--clusters", 7)
    before = cli_runner.read_units()
    cli_runner.run_catalog(cli_runner.sample)
    after = cli_runner.read_units()
    assert after["cluster"][:250].equals(before["cluster"])
    assert score_agreement(after["subject"][250:], after["cluster"][250:])["accuracy"] > 70


def test_units_csv_is_accepted_as_next_input(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects.assign(note="=mine"))
    before = cli_runner.read_units()
    assert "Changes: none." in cli_runner.invoke("run", "out/units.csv", "--out", "out")
    ignored_columns = ["confidence", "second_cluster", "second_name", "words"]
    assert cli_runner.read_units().drop(columns=ignored_columns).equals(before.drop(columns=ignored_columns))
    assert set(pd.read_parquet("out/units.parquet")["note_input"]) == {"=mine"}
