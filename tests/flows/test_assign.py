import shutil

import pandas as pd

from microclust.corpora import SAMPLE


def test_assign_handles_new_units_without_changing_model(cli_runner):
    training = cli_runner.three_subjects[::2].rename(columns={"title": "caption"})
    cli_runner.run_catalog(training, "--text", "caption", "--text", "description")
    shutil.copytree("out", "copy", ignore=shutil.ignore_patterns(".microclust"))
    files, unseen = cli_runner.read_files(), cli_runner.three_subjects[1::2]
    off_subject = cli_runner.sample[cli_runner.sample["subject"] == "Music theory"]
    pd.concat([unseen, off_subject]).rename(columns={"title": "caption"}).to_csv("new.csv", index=False)
    assert "fits no subject" in cli_runner.invoke("assign", "new.csv", "--model", "out", "--out", "assigned.parquet")
    assigned = pd.read_parquet("assigned.parquet")
    assert list(assigned) == list(pd.read_parquet("out/units.parquet"))
    expected = unseen["subject"].map({name: int(cli_runner.find_subject(name)) for name in unseen["subject"].unique()})
    assert (assigned["cluster"][: len(unseen)].fillna(-1).to_numpy() == expected).mean() > 0.85
    assert (assigned["note"][len(unseen) :] == "fits no subject").mean() > 0.5
    for model in ("out/model", "copy"):
        cli_runner.invoke("assign", "new.csv", "--model", model, "--out", "again.parquet")
        assert pd.read_parquet("again.parquet").equals(assigned)
    assert cli_runner.read_files() == files


def test_assign_streams_batches_in_order(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects[:40])
    cli_runner.invoke("assign", SAMPLE, "--model", "out", "--out", "whole.csv")
    names = [f"part{number}.csv" for number in range(6)]
    for number, name in enumerate(names):
        cli_runner.sample[50 * number : 50 * (number + 1)].to_csv(name, index=False)
    cli_runner.invoke("assign", *names, "--model", "out", "--out", "parts.csv")
    assert cli_runner.read_table("parts.csv").drop(columns="source").equals(cli_runner.read_table("whole.csv"))


def test_assign_applies_edits_unless_id_has_different_text(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects, "--course", "course")
    cooking, astronomy, python = map(cli_runner.find_subject, ("Cooking", "Astronomy", "Python programming"))
    unit = cli_runner.three_subjects[cli_runner.three_subjects["subject"] == "Python programming"][:1]
    cli_runner.invoke("merge", "out", cooking, astronomy)
    cli_runner.invoke("move", "out", cooking, unit["id"].item())
    titles = ["Python functions and loops", "Galaxies and planets through a telescope"]
    new = pd.concat([unit, *(unit.assign(title=title, description="") for title in titles)])
    new.drop(columns="course").to_csv("new.csv", index=False)
    cli_runner.invoke("assign", "new.csv", "--model", "out", "--out", "assigned.csv")
    assert cli_runner.read_table("assigned.csv")["cluster"].tolist() == [cooking, python, cooking]
