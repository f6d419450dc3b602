import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microclust.common import load_secret, redact_secrets, split_password, store_secret


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("postgresql://me:S3cret&key=a@/db?host=/run", "postgresql://me:***@/db?host=/run"),
        ("postgresql://me:S3cret;pass=a@host/db", "postgresql://me:***@host/db"),
        ("postgresql://me:12?a=S3cret@host/db", "postgresql://me:***@host/db"),
        ("postgresql://me@corp:S3cret@[::1]:5/db?user=a@b", "postgresql://me@corp:***@[::1]:5/db?user=a@b"),
        ("postgresql:///db?password=ab&S3cret&host=/run", "postgresql:///db?password=***&host=/run"),
        ("postgresql://host:5/db?user=a@b&password=S3@cret", "postgresql://host:5/db?user=a@b&password=***"),
        ("postgresql://host:5?user=a&password=S3@cret", "postgresql://host:5?user=a&password=***"),
        ("postgresql:/me:S3cret@host/db", "postgresql:/me:***@host/db"),
        ("jdbc:sqlserver://host;user=me;password=S3;cret", "jdbc:sqlserver://host;user=me;password=***"),
        ("jdbc:sqlserver://host:5;user=me;password=S3@cret", "jdbc:sqlserver://host:5;user=me;password=***"),
        ("me:S3cret@tcp(host)/db", "me:***@tcp(host)/db"),
        ("host=/run password=S3cret user=me", "host=/run password=*** user=me"),
        ("password = 'S3 user=cret'", "password =***"),
        ("Server=host;Pwd={S3;cret}", "Server=host;Pwd=***"),
    ],
)
def test_secret_is_redacted(text, expected):
    assert redact_secrets(text) == expected
    assert redact_secrets(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://me@host:5432/db?application_name=a@b",
        "postgresql://me@host:5432?application_name=a@b",
        "postgresql://[::1]:5432/db?user=a@b",
        "sqlite:///C:/a@b/c.db",
        r"C:\a@b.csv",
        "KeyError: a@b",
    ],
)
def test_text_without_secret_is_unchanged(text):
    assert redact_secrets(text) == text
    assert split_password(text) == (text, "")


@given(st.lists(st.sampled_from([*"@:/?#&;= 1", "key", "host"]), max_size=5).map("".join))
def test_unescaped_password_is_parsed_whole(middle):
    url = f"postgresql://me:S3{middle}cret@host:5432/db?sslmode=require"
    assert split_password(url) == ("postgresql://me@host:5432/db?sslmode=require", f"S3{middle}cret")


def test_urls_that_differ_only_in_a_hidden_parameter_stay_distinct(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    urls = [f"mssql+pyodbc:///?odbc_connect=DSN%3D{name}" for name in "abca"]
    keys = list(map(store_secret, urls))
    assert [load_secret(store_secret(key)) for key in keys] == urls
