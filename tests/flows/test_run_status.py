import errno
import json
import os
from pathlib import Path

import pytest


def test_status_records_every_run_and_only_unchanged_runs_skip_notification(cli_runner, receiver):
    three_subjects = cli_runner.three_subjects
    options, statuses = ("--notify", receiver.url, "--export", "site.json"), []
    for catalog, exit_code in (
        (three_subjects, 0),
        (three_subjects, 0),
        (three_subjects[:40], 3),
        (three_subjects[["id"]], 2),
    ):
        output = cli_runner.run_catalog(catalog, *options, exit_code=exit_code)
        statuses.append(cli_runner.read_status()["status"])
        assert cli_runner.read_status()["result"]["units"] == len(three_subjects)
        assert "t0ken" not in f"{output} {cli_runner.read_status()} {cli_runner.read_summary()}"
    assert statuses == ["published", "unchanged", "held", "failed"]
    assert [post["title"].split()[-1] for post in receiver.posts] == ["published", "held", "failed"]
    assert "lacks" in receiver.posts[1]["message"]
    cli_runner.run_catalog(three_subjects[:40], *options, "--dry-run")
    cli_runner.run_catalog(three_subjects[:-1], *options, "--notify-on", "failed")
    assert len(receiver.posts) == 3
    assert len(json.loads(Path("site.json").read_bytes())["units"]) == len(three_subjects) - 1


def test_failed_export_fails_run_and_next_run_repeats_it(cli_runner):
    Path("site").touch()
    assert "is published" in cli_runner.run_catalog(cli_runner.three_subjects, "--export", "site/a.json", exit_code=2)
    assert cli_runner.read_status()["status"] == "failed"
    Path("site").unlink()
    cli_runner.run_catalog(cli_runner.three_subjects, "--export", "site/a.json")
    assert Path("site/a.json").exists()


def test_unreachable_webhook_does_not_fail_run(cli_runner, receiver):
    receiver.shutdown()
    receiver.server_close()
    assert "not delivered" in cli_runner.run_catalog(cli_runner.three_subjects, "--notify", receiver.url)
    assert cli_runner.read_status()["not_notified"]


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--notify", "nothing://t0ken"),
        ("--notify", "http:///t0ken"),
        ("--export", "site.csv"),
        ("--export", "s3://bucket/a.json?sig=t0ken"),
    ],
)
def test_invalid_target_is_rejected_before_run(cli_runner, option, value):
    assert "t0ken" not in cli_runner.run_catalog(cli_runner.three_subjects, option, value, exit_code=2)
    assert not Path("out").exists()


def test_webhook_is_called_as_given(cli_runner, receiver):
    query = "?api-version=1&sig=A%2Fb%3D&method=x&verify=no&flag"
    cli_runner.run_catalog(cli_runner.three_subjects[:40], "--notify", receiver.url + query)
    assert receiver.paths == ["/t0ken" + query]
    assert (receiver.posts[0]["type"], receiver.posts[0]["title"]) == ("success", "microclust: out published")


def test_status_is_updated_on_a_full_disk(cli_runner, monkeypatch):
    make_directory = os.mkdir

    def fail_to_allocate(path, *arguments, **options):
        if not Path(path).exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        make_directory(path, *arguments, **options)

    cli_runner.run_catalog(cli_runner.three_subjects[:40])
    monkeypatch.setattr(os, "mkdir", fail_to_allocate)
    cli_runner.run_catalog(cli_runner.three_subjects[:39], exit_code=2)
    assert cli_runner.read_status()["status"] == "failed"
    assert "No space left" in cli_runner.read_status()["message"]


@pytest.mark.parametrize("credentials", ["nobody:S3cret&key=a@{}?", "{}?user=nobody&password=ab&S3cret=1&"])
def test_failed_export_does_not_reveal_password(cli_runner, postgres_server, credentials):
    url = f"postgresql://{credentials.format(postgres_server.partition('@')[2])}sslmode=disable"
    output = cli_runner.run_catalog(cli_runner.three_subjects[:40], "--export", url, exit_code=2)
    assert "its export failed" in output
    assert "S3cret" not in f"{output} {cli_runner.read_status()}"
