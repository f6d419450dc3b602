"""Redaction of the credentials in URLs and connection strings, so that no setting, record or message contains one.

The complete URL is stored in an environment variable of this process, which the subprocesses of `serve` inherit.
Users paste passwords without escaping them, so the parser assumes that a secret may contain any delimiter.
"""

import os
import re
from hashlib import sha256
from urllib.parse import unquote

HIDDEN = "***"
MIN_FRAGMENT_LENGTH = 3
SECRET_NAME_PARTS = ("pass", "pwd", "secret", "token", "key", "credential", "signature", "odbc_connect", "conninfo")
#: The parameters that can end a secret's value. Any other name after a secret may be a part of that secret.
PUBLIC_NAMES = {"host", "port", "user", "dbname", "database", "sslmode", "application_name", "driver", "charset"}
_USER_NAME = re.compile(r"(?:://?|^(?![\w+]+:[/\\\s]|jdbc:))[^:/?\s]*:")
_HOST_AND_PATH = re.compile(r"(?:\[[\w:.%]+\]|[\w.%-]*)(?::\d+)?(?:/[^@]*)?")
_QUERY_START = re.compile(r"[?;](?=\w+=)")
_PARAMETER_NAME = re.compile(r"""(?:^|[?&;\s'"])([\w.-]+)\s*=""")


def split_password(url: str) -> tuple[str, str]:
    """Return `url` without its userinfo password, and the password."""
    if not (span := _find_password(url)):
        return url, ""
    return url[: span.start - 1] + url[span.stop :], url[span]


def redact_secrets(text: str) -> str:
    """Replace the password and secret parameters of the URL or connection string in `text` with `HIDDEN`."""
    for span in reversed(_find_secrets(text)):
        if text[span].strip("*"):
            text = text[: span.start] + HIDDEN + text[span.stop :]
    return text


def redact_driver_message(message: str, url: str, password: str) -> str:
    """Also redact `password`, and the fragments of the secrets in `url`, which a driver may have split and quoted."""
    fragments = [part for span in _find_secrets(url) for part in re.split(r"[&;=@]", url[span])]
    secrets = {text for part in fragments for text in (part, unquote(part)) if len(text) >= MIN_FRAGMENT_LENGTH}
    for secret in sorted(filter(None, {password, *secrets}), key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", HIDDEN, message)
    return redact_secrets(message)


def store_secret(url: str, redacted_url: str | None = None) -> str:
    """Store `url` for `load_secret`, and return its key: `redacted_url`, by default `redact_secrets(url)`."""
    key = redacted_url or redact_secrets(url)
    if key != url:
        # A hidden parameter such as odbc_connect may select the database, so URLs that differ in it need distinct keys.
        while f"={HIDDEN}" in key and load_secret(key) not in (key, url):
            key = key.replace(f"={HIDDEN}", f"={HIDDEN}*")
        os.environ[_get_variable_name(key)] = url
    return key


def load_secret(redacted_url: str) -> str:
    """Return the URL that `store_secret` stored under `redacted_url`, or else `redacted_url` itself."""
    return os.environ.get(_get_variable_name(redacted_url), redacted_url)


def _get_variable_name(redacted_url: str) -> str:
    return f"MICROCLUST_ADDRESS_{sha256(redacted_url.encode()).hexdigest()[:16].upper()}"


def _find_password(url: str) -> slice | None:
    """The password ends at the last @ before the query. The query starts at the first ?name= after a valid host."""
    if not (user_name := _USER_NAME.search(url)):
        return None
    authority_start = max(url.rfind("/", 0, user_name.end()) + 1, user_name.start())
    end = len(url)
    for query in _QUERY_START.finditer(url, user_name.end()):
        host = url[authority_start : query.start()].rpartition("@")[2]
        # In "user:12?a=b@host/db", the text before the question mark only resembles a host and a port.
        precedes_host = not host.partition("/")[2] and re.search("@[^&;=]*/", url[query.end() :])
        if _HOST_AND_PATH.fullmatch(host) and not precedes_host:
            end = query.start()
            break
    end = url.rfind("@", user_name.end(), end)
    return slice(user_name.end(), end) if end >= 0 else None


def _find_secrets(text: str) -> list[slice]:
    """Return the disjoint spans of the password and of the secret parameters' values, in order."""
    password = _find_password(text)
    spans, start = [password] if password else [], None
    for parameter in _PARAMETER_NAME.finditer(text, password.stop if password else 0):
        name = parameter[1].lower()
        if start is None and any(part in name for part in SECRET_NAME_PARTS):
            start = parameter.end()
        elif start is not None and name in PUBLIC_NAMES and not text[start:].lstrip().startswith(("'", '"', "{")):
            spans.append(slice(start, parameter.start()))
            start = None
    return spans if start is None else [*spans, slice(start, len(text))]
