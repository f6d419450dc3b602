"""Incremental runs of a curated result on reworded, incomplete or wrong input, and the guards that hold them."""

from pathlib import Path

import pandas as pd
import pytest

ASSIGNMENT_COLUMNS = ["cluster", "cluster_name", "topic", "topic_name"]
FOOTER = " Subscribe to our channel for new recipes, cooking tips and kitchen tools every week."
EXIT_HELD = 3


@pytest.fixture
def curated(cli_runner):
    """The units of a result in which a user has renamed every subject."""
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 7)
    for cluster in range(7):
        cli_runner.invoke("rename", "out", cluster, f"Mine {cluster}")
    return cli_runner.read_units()


def read_public_catalog(data, name, row_count):
    return pd.read_csv(data / name, dtype=str, keep_default_na=False).head(row_count)


def get_next_subject(subject):
    """Return another of seven subjects."""
    return str((int(subject) + 1) % 7)


REWORDINGS = {
    "a column of tags": lambda units: units.assign(tags=["lecture"] + ["video"] * (len(units) - 1)),
    "a footer": lambda units: units.assign(
        description=(units["description"] + FOOTER).where(units["description"] != "")
    ),
    "a header": lambda units: units.assign(description=FOOTER + " " + units["description"]),
    "a year": lambda units: units.assign(title=units["title"] + " (2025)"),
    "capitals": lambda units: units.assign(title=units["title"].str.upper()),
}


@pytest.mark.parametrize("reword", REWORDINGS.values(), ids=REWORDINGS)
@pytest.mark.parametrize("has_ids", [True, False])
def test_rewording_every_unit_moves_none(cli_runner, reword, has_ids):
    catalog = cli_runner.sample if has_ids else cli_runner.sample.drop(columns="id")
    cli_runner.run_catalog(catalog, "--clusters", 7)
    cli_runner.invoke("merge", "out", 0, 1)
    cli_runner.invoke("rename", "out", 2, "Mine")
    cli_runner.invoke("move", "out", "Mine", cli_runner.read_units().query("cluster == '0'").index[0])
    before = cli_runner.read_table("out/units.csv")
    cli_runner.run_catalog(reword(catalog))
    assert cli_runner.read_table("out/units.csv")[ASSIGNMENT_COLUMNS].equals(before[ASSIGNMENT_COLUMNS])
    assert set(cli_runner.read_changes()["change"]) == {"edited"}


def test_constant_tag_column_moves_no_unit_in_real_catalog(cli_runner, data):
    catalog = read_public_catalog(data, "suite/ocw_5.csv", 600)
    cli_runner.run_catalog(catalog, "--clusters", 5)
    before = cli_runner.read_table("out/units.csv")
    cli_runner.run_catalog(REWORDINGS["a column of tags"](catalog))
    assert cli_runner.read_table("out/units.csv")[ASSIGNMENT_COLUMNS].equals(before[ASSIGNMENT_COLUMNS])


def test_run_without_descriptions_is_held_and_keeps_assignments_if_accepted(cli_runner, curated):
    files, without_descriptions = cli_runner.read_files(), cli_runner.sample.assign(description="")
    assert "lost over half of their text" in cli_runner.run_catalog(without_descriptions, exit_code=EXIT_HELD)
    assert "would be held" in cli_runner.run_catalog(without_descriptions, "--dry-run")
    assert cli_runner.read_files() == files
    for catalog in (without_descriptions, cli_runner.sample):
        cli_runner.run_catalog(catalog, "--accept")
        assert cli_runner.read_units()[ASSIGNMENT_COLUMNS].equals(curated[ASSIGNMENT_COLUMNS])


def test_run_is_held_when_text_is_empty(cli_runner, curated):
    catalog = cli_runner.sample.assign(title="", description="")
    assert "lost over half" in cli_runner.run_catalog(catalog, exit_code=EXIT_HELD)


def test_rewritten_unit_is_reassigned_and_many_reassignments_are_held(cli_runner):
    titles = [f"Part {number}" for number in range(len(cli_runner.three_subjects))]
    catalog = cli_runner.three_subjects.assign(title=titles).query("description != ''")
    cli_runner.run_catalog(catalog, "--clusters", 3)
    cooking, python = (catalog["description"][catalog["subject"] == name] for name in ("Cooking", "Python programming"))
    catalog.loc[cooking.index[0], "description"] = "Loops, lists and functions in Python code."
    assert "1 edited, 1 moved" in cli_runner.run_catalog(catalog)
    assert cli_runner.read_changes()["cluster"].iloc[-1] == cli_runner.find_subject("Python programming")
    catalog.loc[cooking.index[1:21], "description"] = (python[:20] + " Try it.").array
    assert "would change their subject" in cli_runner.run_catalog(catalog, exit_code=EXIT_HELD)


def test_absent_subject_returns_with_id_name_and_topics(cli_runner, curated):
    sample = cli_runner.sample
    is_absent = curated["cluster"].to_numpy() == "0"
    extra = sample[~is_absent][:30].assign(
        id=lambda units: units["id"] + "b", title=lambda units: units["title"] + " again"
    )
    assert "subject went" in cli_runner.run_catalog(pd.concat([sample[~is_absent], extra]), "--allow-shrink")
    cli_runner.run_catalog(pd.concat([sample, extra]))
    restored = cli_runner.read_units()[: len(curated)]
    assert restored["cluster_name"].equals(curated["cluster_name"])
    has_topic = curated["topic"] != ""  # a subject that has grown may get its first topics
    assert has_topic[is_absent].all()
    assert restored[ASSIGNMENT_COLUMNS][has_topic].equals(curated[ASSIGNMENT_COLUMNS][has_topic])


def test_different_catalog_with_same_ids_is_held(cli_runner, curated):
    other = cli_runner.sample.assign(
        title=[f"Knitting pattern {n}" for n in range(300)], description="Yarn and needles."
    )
    for options in ((), ("--allow-shrink",)):
        assert "another catalog" in cli_runner.run_catalog(other, *options, exit_code=EXIT_HELD)


def test_different_real_catalog_is_held(cli_runner, data):
    cli_runner.run_catalog(read_public_catalog(data, "suite/khan_science_5.csv", 400))
    other = read_public_catalog(data, "suite/udemy_4.csv", 400)
    assert "another catalog" in cli_runner.run_catalog(other, exit_code=EXIT_HELD)


@pytest.mark.parametrize("suffix", ["", " (2025)"])
def test_move_follows_text_when_row_number_ids_shift(cli_runner, suffix):
    sample = cli_runner.sample
    cli_runner.run_catalog(sample.assign(id=range(300)), "--clusters", 7)
    cli_runner.invoke("move", "out", get_next_subject(cli_runner.read_units()["cluster"]["10"]), "10")
    before = cli_runner.read_table("out/units.csv")[1:].reset_index(drop=True)
    output = cli_runner.run_catalog(sample[1:].assign(id=range(299), title=sample["title"][1:] + suffix))
    assert suffix or "Changes: 1 removed." in output
    after = cli_runner.read_table("out/units.csv")
    assert after[ASSIGNMENT_COLUMNS].equals(before[ASSIGNMENT_COLUMNS])
    assert after["id"][after["confidence"] == "1"].tolist() == ["9"]


@pytest.mark.parametrize("columns", [["title", "description"], ["title"]])
def test_move_survives_typo_fix_in_unit_without_id(cli_runner, columns):
    sample = cli_runner.sample
    catalog = sample[columns].copy()
    title = catalog["title"][10]
    catalog.loc[10, "title"] = title[:8] + title[9:]
    cli_runner.run_catalog(catalog, "--clusters", 7)
    unit = cli_runner.read_table("out/units.csv").iloc[10]
    target = get_next_subject(unit["cluster"])
    cli_runner.invoke("move", "out", target, unit["id"])
    sample[columns].to_csv("fixed.csv", index=False)
    cli_runner.invoke("assign", "fixed.csv", "--model", "out", "--out", "assigned.csv")
    assert "Changes: 1 edited." in cli_runner.run_catalog(sample[columns])
    assert cli_runner.read_table("out/units.csv")["cluster"][10] == target
    assert cli_runner.read_table("assigned.csv")["cluster"][10] == target
    assert cli_runner.read_changes()["old_id"].item() == unit["id"]


@pytest.mark.parametrize("known_count", [240, 295])
def test_assign_and_run_give_same_subjects(cli_runner, known_count):
    sample = cli_runner.sample
    cli_runner.run_catalog(sample[:known_count], "--clusters", 7)
    cli_runner.invoke("move", "out", get_next_subject(cli_runner.read_units()["cluster"].iloc[0]), sample["id"][0])
    catalog = sample.assign(title=sample["title"].mask(sample.index == 0, sample["title"] + ", anew"))
    catalog.to_csv("new.csv", index=False)
    cli_runner.invoke("assign", "new.csv", "--model", "out", "--out", "assigned.csv")
    cli_runner.run_catalog(catalog)
    assert cli_runner.read_table("assigned.csv")["cluster"].equals(cli_runner.read_table("out/units.csv")["cluster"])
    assert cli_runner.read_units()["confidence"].iloc[0] == "1"


def test_moved_unit_gets_topic_immediately(cli_runner, curated):
    unit = curated.query("cluster == '1'").index[0]
    cli_runner.invoke("move", "out", 0, unit)
    topic = cli_runner.read_units()["topic"][unit]
    assert topic in set(curated.query("cluster == '0'")["topic"]) - {""}
    assert cli_runner.read_changes()[["change", "topic"]].to_numpy().tolist() == [["moved", topic]]
    assert "Changes: none." in cli_runner.run_catalog(cli_runner.sample[::-1])


def test_refit_preserves_subject_that_received_moved_units(cli_runner):
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 7)
    before = cli_runner.read_units()
    for source, target in ((0, 6), (1, 6), (2, 5)):
        cli_runner.invoke("move", "out", target, *before.query(f"cluster == '{source}'").index[:6])
    for options in ((), ("--seed", 3), ("--clusters", 5)):
        cli_runner.run_catalog(cli_runner.sample, "--refit", *options)
        assert (cli_runner.read_units()["cluster"][before["cluster"] == "6"] == "6").mean() > 0.7


def test_topics_keep_ids_in_refit(cli_runner, curated):
    cli_runner.invoke("rename", "out", topic := curated["topic"].max(), "My topic")
    cli_runner.run_catalog(cli_runner.sample, "--refit", "--seed", 1)
    after = cli_runner.read_units()
    assert (after["topic"] == curated["topic"])[curated["topic"] != ""].mean() > 0.75
    assert set(after["topic_name"][curated["topic"] == topic]) == {"My topic"}


def test_removed_row_is_listed_when_another_row_has_its_id(cli_runner):
    catalog = cli_runner.three_subjects.assign(id=[number // 2 for number in range(len(cli_runner.three_subjects))])
    cli_runner.run_catalog(catalog)
    assert "Changes: 2 removed." in cli_runner.run_catalog(catalog.drop(catalog.index[[0, 5]]))
    assert cli_runner.read_changes()["title"].tolist() == catalog["title"].iloc[[0, 5]].tolist()


def test_dry_run_shows_changes_and_writes_nothing(cli_runner):
    catalog = cli_runner.three_subjects
    assert "It would be 141 units" in cli_runner.run_catalog(catalog, "--dry-run")
    assert not Path("out").exists()
    cli_runner.run_catalog(catalog[1:])
    files = cli_runner.read_files()
    assert catalog["id"].iloc[0] in cli_runner.run_catalog(catalog, "--dry-run")
    assert cli_runner.read_files() == files


def test_move_accepts_id_with_csv_formula_escape(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects.assign(id=["-J-6VGxld54", *cli_runner.three_subjects["id"][1:]]))
    assert cli_runner.read_units().index[0] == "'-J-6VGxld54"
    cli_runner.invoke("move", "out", 1, "'-J-6VGxld54")
    assert cli_runner.read_units().iloc[0][["cluster", "confidence"]].tolist() == ["1", "1"]


def test_truncated_input_is_held_unless_shrinking_is_allowed(cli_runner):
    catalog = cli_runner.three_subjects
    cli_runner.run_catalog(catalog)
    files = cli_runner.read_files()
    for options in ((), ("--refit",)):
        assert "lacks 71 of the 141" in cli_runner.run_catalog(catalog[:70], *options, exit_code=EXIT_HELD)
    assert cli_runner.read_files() == files
    assert "71 removed" in cli_runner.run_catalog(catalog[:70], "--allow-shrink")
