"""Runs that are held because of their input."""

import json

import pandas as pd
import pytest

from microclust.storage import ResultStore

EXIT_HELD = 3
PLACEHOLDER = "This content is not available. Please sign in to your account to view the description of this video."


@pytest.fixture
def sample(cli_runner):
    """The sample catalog, after a first run on it."""
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 7, "--selector", "none")
    return cli_runner.sample


def test_damaged_text_column_is_held_without_stored_baseline(cli_runner, sample):
    summary_path = ResultStore("out").get_paths()["run.json"]
    summary = json.loads(summary_path.read_bytes())
    del summary["baseline"]
    summary_path.chmod(0o644)
    summary_path.write_text(json.dumps(summary))
    for catalog, message in [
        (sample.assign(title=""), "300 of the 300 values of the column 'title' are empty"),
        (sample.assign(description=PLACEHOLDER), "'description' now have the same value, 'This content"),
        (sample.assign(description=sample["description"].sort_values().array), "are replaced by unrelated text"),
        (sample.drop(columns="description"), "'description' are empty"),
    ]:
        assert message in cli_runner.run_catalog(catalog, exit_code=EXIT_HELD)


def test_each_of_several_description_columns_is_checked(cli_runner):
    catalog = cli_runner.three_subjects.assign(topic=cli_runner.three_subjects["subject"])
    cli_runner.run_catalog(catalog, "--text", "title", "--text", "description", "--text", "topic", "--selector", "none")
    assert "'topic' are empty" in cli_runner.run_catalog(catalog.assign(topic=""), exit_code=EXIT_HELD)


def test_decorated_text_and_renamed_column_are_not_held(cli_runner, sample):
    catalog = sample.assign(
        title="Video: " + sample["title"].str.upper(), description=sample["description"] + " Enjoy!"
    )
    assert "300 edited" in cli_runner.run_catalog(catalog.rename(columns={"description": "summary"}))


def test_repeated_rows_are_held(cli_runner, sample):
    for copies in (sample, sample[:50], sample.assign(id=sample["id"] + "b")):
        assert "repeat another row" in cli_runner.run_catalog(pd.concat([sample, copies]), exit_code=EXIT_HELD)
    assert "10 new" in cli_runner.run_catalog(pd.concat([sample, sample[:10]]))


def test_allow_shrink_has_floor_across_runs(cli_runner, sample):
    assert "from 300 to 1 units" in cli_runner.run_catalog(sample[:1], "--allow-shrink", exit_code=EXIT_HELD)
    cli_runner.run_catalog(sample[:100], "--allow-shrink")
    assert "1 removed" in cli_runner.run_catalog(sample[:99])
    assert "from 300 to 50 units" in cli_runner.run_catalog(sample[:50], "--allow-shrink", exit_code=EXIT_HELD)


def test_cumulative_loss_is_held_until_accepted(cli_runner, sample):
    for row_count in (273, 248, 226):
        cli_runner.run_catalog(sample[:row_count])
    cli_runner.invoke("rename", "out", 0, "Renamed")
    assert "from 300 to 206 units" in cli_runner.run_catalog(sample[:206], exit_code=EXIT_HELD)
    cli_runner.run_catalog(sample[:206], "--accept")
    cli_runner.run_catalog(sample[:187])


def test_cumulative_loss_of_descriptions_is_held(cli_runner, sample):
    for row_count, exit_code in ((45, 0), (90, EXIT_HELD)):
        catalog = sample.assign(description=sample["description"].mask(sample.index < row_count, ""))
        output = cli_runner.run_catalog(catalog, exit_code=exit_code)
    assert "units with a description has fallen" in output


def test_churn_and_growth_are_not_held(cli_runner):
    for start in range(0, 91, 18):
        cli_runner.run_catalog(cli_runner.sample[start : start + 200], "--selector", "none")
    undescribed = cli_runner.sample[:90].assign(id=lambda units: units["id"] + "b", description="")
    assert "100 new" in cli_runner.run_catalog(pd.concat([cli_runner.sample[90:], undescribed]))
