"""Distinguishing URLs and connection strings from local paths."""

import re
from pathlib import Path

_URL_SCHEME = re.compile(r"(?:jdbc:)?[a-z][\w+.-]+://", re.IGNORECASE)
_CONNECTION_STRING = re.compile(r"(?:\w[\w ]*=.*[;\s])?(?:password|pwd)\s*=", re.IGNORECASE)


def is_url(text: object) -> bool:
    """Return whether `text` is a string that starts with a URL scheme."""
    return isinstance(text, str) and bool(_URL_SCHEME.match(text))


def is_connection_string(text: object) -> bool:
    """Return whether `text` is a libpq or ODBC string with a password, such as "host=db password=secret"."""
    return isinstance(text, str) and bool(_CONNECTION_STRING.match(text))


def check_local_path[T](value: T) -> T:
    """Return `value`, or raise ValueError if it is a URL, even one whose slashes `Path` has collapsed."""
    if is_url(value.as_posix().replace(":/", "://", 1) if isinstance(value, Path) else value):
        raise ValueError("it must be a local path, not a URL")
    return value
