from pathlib import Path

import pytest

from microclust.common import InputError
from microclust.flows.orchestration import read_config

VALID = '[catalogs.videos]\ncron = "0 3 * * *"\ninputs = ["in/a.csv", "~/b.csv"]\nout = "out"\n'


def parse_config(directory, text):
    path = directory / "serve.toml"
    path.write_text(text, encoding="utf-8-sig")
    return read_config(path)


def test_paths_are_relative_to_config(tmp_path):
    text = VALID + 'seed = 0\n[catalogs.b]\ncron = "@daily"\ntimezone = "Asia/Tokyo"\ninputs = ["b"]\nout = "b"'
    catalogs = parse_config(tmp_path, text)
    videos = catalogs["videos"]
    assert (videos.inputs, videos.out) == ([tmp_path / "in/a.csv", Path.home() / "b.csv"], tmp_path / "out")
    assert videos.model_fields_set == {"cron", "inputs", "out", "seed"}
    assert [catalog.timezone for catalog in catalogs.values()] == ["UTC", "Asia/Tokyo"]


def test_sqlite_path_is_relative_to_config(tmp_path):
    text = '[catalogs.a]\ninputs = ["sqlite:///a.db"]\nsql = "select 1"\nout = "out"\ncron = "0 3 * * *"'
    parameters = parse_config(tmp_path, text)["a"].get_flow_parameters()
    assert parameters["settings"]["inputs"] == [f"sqlite:///{tmp_path / 'a.db'}"]


def test_missing_config_is_rejected(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        read_config(tmp_path / "serve.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cron = 0 3", "as TOML.*line 1"),
        ("", "names no catalog"),
        (VALID.replace("catalogs", "catalog"), "unknown key 'catalog'"),
        ('[catalogs]\ncron = "0 3 * * *"', "should be a table"),
        (VALID + "clustres = 3", r"\[catalogs.videos\]: There is no setting 'clustres'. Did you mean 'clusters'"),
        (VALID + 'time_zone = "UTC"', "Did you mean 'timezone'"),
        (VALID + "clusters = 0", "clusters cannot be 0"),
        (VALID + 'timezone = "Berlin"', "timezone cannot be 'Berlin'"),
        (VALID.replace("0 3 * * *", "nightly"), "cron cannot be 'nightly'"),
        (VALID + "clusters = 9999", "clusters cannot be 9999"),
        (VALID + 'language = "klingon"', "language cannot be 'klingon'"),
        (VALID.replace("0 3 * * *", "0 0 3 * * *"), "cron cannot be"),
        (VALID.replace("0 3 * * *", "0 3 31 4 *"), "cron cannot be"),
        pytest.param(VALID.replace('"in/a.csv"', ", ".join([f'"{"я" * 60}"'] * 1800)), "too many", id="many inputs"),
        (VALID.replace("videos", '"a/b"'), "needs a name"),
        (VALID + VALID.replace("videos", "other").replace('"out"', '"in/../out"'), "its own directory"),
    ],
)
def test_invalid_config_is_rejected_with_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        parse_config(tmp_path, text)
