"""The rename, merge, split and move commands, and their persistence across later runs."""

import pytest

from tests.flows.taxonomy_helpers import run_with_taxonomy

ASSIGNMENT_COLUMNS = ["cluster", "cluster_name", "topic", "topic_name"]


def iter_retrained_units(cli_runner):
    """Yield the units after an incremental run with edited texts, after each of two refits, and after `learn`."""
    catalog = cli_runner.sample.assign(description=cli_runner.sample["description"] + " Revised.")
    for options in ((), ("--refit",), ("--refit", "--seed", 2)):
        cli_runner.run_catalog(catalog, *options)
        yield cli_runner.read_units()
    cli_runner.invoke("learn", "out")
    yield cli_runner.read_units()


@pytest.mark.parametrize(
    "options", [(), ("--into", 2), ("--into", "Stars", "Recipes"), ("--into", "Stars", "--into", "Recipes")]
)
def test_subject_split_persists(cli_runner, options):
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 7)
    cooking_id = cli_runner.find_subject("Cooking")
    cli_runner.invoke("merge", "out", cooking_id, cli_runner.find_subject("Astronomy"))
    before = cli_runner.read_units()
    assert "is new, out of" in cli_runner.invoke("split", "out", cooking_id, *options)
    after, astronomy_id = cli_runner.read_units(), cli_runner.find_subject("Astronomy")
    assert cli_runner.find_subject("Cooking") == cooking_id != astronomy_id
    is_unaffected = before["cluster"] != cooking_id
    assert after.loc[is_unaffected, ASSIGNMENT_COLUMNS].equals(before.loc[is_unaffected, ASSIGNMENT_COLUMNS])
    if "Stars" in options:
        assert set(after["cluster_name"][after["cluster"] == astronomy_id]) == {"Stars"}

    for _ in iter_retrained_units(cli_runner):
        assert cli_runner.find_subject("Cooking") == cooking_id
        assert cli_runner.find_subject("Astronomy") == astronomy_id


def test_topic_edits_persist(cli_runner):
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 7)
    topics = cli_runner.read_table("out/topics.csv").groupby("cluster")["topic"].agg(list)
    renamed_id, merged_id = topics["0"][:2]
    moved_id, split_id = topics["1"][:2]
    promoted_id = topics["2"][0]
    previous_topics = cli_runner.read_units()["topic"]
    assert "is now called Mine" in cli_runner.invoke("rename", "out", renamed_id, "Mine")
    cli_runner.invoke("merge", "out", "Mine", merged_id)
    cli_runner.invoke("move", "out", 3, "--node", moved_id)
    assert "is now a subject" in cli_runner.invoke("move", "out", "/", "--node", promoted_id)
    cli_runner.invoke("split", "out", split_id)

    for units in iter_retrained_units(cli_runner):
        assert (units["topic_name"][previous_topics == merged_id] == "Mine").mean() > 0.85
        assert (units["cluster"][previous_topics == moved_id] == "3").mean() > 0.85
        assert (units["cluster"][previous_topics == promoted_id] == promoted_id).mean() > 0.85
        assert units["topic"][previous_topics == split_id].nunique() >= 2


def test_course_and_subject_moves_persist(cli_runner):
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 7, "--course", "course")
    course = cli_runner.sample["course"][cli_runner.sample["course"] != ""].iloc[0]
    output = cli_runner.invoke("move", "out", "Featured", "--new", "--course", course.upper())
    assert len(output.splitlines()) < 6
    music_id, photography_id = map(cli_runner.find_subject, ["Music theory", "Photography"])
    cli_runner.invoke("move", "out", "Arts", "--new", "--node", music_id, "--node", photography_id)

    for units in iter_retrained_units(cli_runner):
        assert set(units["cluster_name"][units["course"] == course]) == {"Featured"}
        music_assignments = units.loc[units["subject"] == "Music theory", ["cluster_name", "topic"]]
        assert music_assignments.mode().iloc[0].tolist() == ["Arts", music_id]


def test_single_unit_topic_receives_few_new_units(cli_runner):
    cli_runner.run_catalog(cli_runner.sample[:270], "--clusters", 7)
    music_id = cli_runner.find_subject("Music theory")
    cli_runner.invoke("move", "out", f"{music_id} > Outliers", "--new", "v0001")
    cli_runner.run_catalog(cli_runner.sample)
    assert (cli_runner.read_units()["topic_name"] == "Outliers").sum() < 4


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("split out 0 --into 1", "from 2 to 50"),
        ("split out 0 --into A a", "different names"),
        ("split out 0 --into A Astronomy", "already"),
        ("move out 0", "nothing to move"),
        ("move out 0 --node 0", "into itself"),
        ("move out / v0001", "Units need a subject"),
        ("move out Cooking --new v0001", "already"),
        ("move out 0 --course A", "has no courses"),
        ("run catalog.csv --out new --closed", "needs existing subjects"),
        ("run catalog.csv --out new --taxonomy none.txt", "does not exist"),
    ],
)
def test_invalid_command_error_names_the_cause(cli_runner, command, message):
    run_with_taxonomy(cli_runner, ["Cooking", "Astronomy"], catalog=cli_runner.three_subjects[:30])
    assert message in cli_runner.invoke(*command.split(), exit_code=2)
