from pathlib import Path

import pandas as pd
import pytest

from microclust.corpora import SAMPLE

SMALL_COMPARISON = ("compare", SAMPLE, "--out", "out", "--selector", "lapscore", "--features", 30, "--seeds", 2)


def test_compare_publishes_table_and_report_and_can_be_repeated(cli_runner):
    cli_runner.invoke(*SMALL_COMPARISON)
    assert pd.read_csv("out/comparison.csv")["accuracy"].isna().all()
    output = cli_runner.invoke(*SMALL_COMPARISON, "--truth", "subject", "--labels", "subject", "--selector", "srffs")
    table = pd.read_csv("out/comparison.csv")
    assert " ".join(table) == (
        "selector fold features accuracy accuracy_sd nmi nmi_sd ari ari_sd clarity clarity_sd seconds seconds_sd error"
    )
    assert table["selector"].value_counts().to_dict() == {"lapscore": 2, "srffs": 2, "random": 2, "none": 2}
    assert table["accuracy"].max() > 60
    assert "every second label" in output
    assert "every second label" in Path("out/report.html").read_text("utf-8")


def test_compare_does_not_overwrite_run_result(cli_runner):
    cli_runner.invoke("run", SAMPLE, "--out", "out")
    files = cli_runner.read_files()
    assert "contains the result of a run" in cli_runner.invoke(*SMALL_COMPARISON, exit_code=2)
    assert cli_runner.read_files() == files


@pytest.mark.parametrize("option", ["--truth", "--labels"])
def test_empty_column_is_rejected_and_nothing_is_written(cli_runner, option):
    Path("units.csv").write_text("title,subject\nGuitar chords,\nBread dough,\n")
    output = cli_runner.invoke("compare", "units.csv", "--out", "out", option, "subject", exit_code=2)
    assert "'subject' is empty" in output
    assert not Path("out").exists()
