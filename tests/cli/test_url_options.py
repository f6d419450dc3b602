from pathlib import Path

import pytest

from microclust.common import InputError
from microclust.flows import RunSettings
from microclust.storage import ResultStore


@pytest.mark.parametrize(
    "command",
    [
        "run a.csv --out {}",
        "run a.csv --out out --taxonomy {}",
        "run a.csv --out out --embeddings {}",
        "run a.csv --out out --encoder {}",
        "assign a.csv --model {} --out b.csv",
        "assign a.csv --model out --out {}",
        "compare a.csv --out {}",
        "demo --out {}",
        "similar out --out {}",
        "select {} --out b.csv",
        "apply out {}",
        "export {} --to a.json",
        "serve {}",
    ],
)
def test_url_is_rejected_where_a_path_is_expected(cli_runner, command):
    output = cli_runner.invoke(*command.format("s3://me:S3cret@bucket/x.csv").split(), exit_code=2)
    assert "must be a local path" in output
    assert "S3cret" not in output
    assert not list(Path().iterdir())


def test_url_is_rejected_in_python():
    with pytest.raises(InputError, match="must be a local path"):
        ResultStore("s3://bucket/x")
    with pytest.raises(InputError, match="must be a local path"):
        RunSettings(inputs=["a.csv"], out=Path("s3://bucket/x"))


@pytest.mark.parametrize(
    ("location", "message"),
    [("s3://bucket/a.csv", "s3:// URLs are not supported"), ("host=/run user=me password=S3cret", "a database URL")],
)
def test_unsupported_input_location_is_rejected(cli_runner, location, message):
    output = cli_runner.invoke("run", location, "--out", "out", exit_code=2)
    assert message in output
    assert "S3cret" not in output
