"""Rendering of a template, its style sheets and its scripts into one self-contained HTML page."""

import json
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..common import format_count
from ..textprep import clean_fields, normalize_text
from ._search import SEARCH_RULES

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
_MODULE_SYNTAX = re.compile(r"^import .*|^export ", re.MULTILINE)  # search.js is also a module of the review page
#: The "<" of a type argument such as List<String>. It is escaped, so that it is not removed as an HTML tag.
_TYPE_ARGUMENT_START = r"(\w)<([A-Z][a-z]\w*>|[EKTV]>|(?:bool|char|double|float|int|long|string)>)"
_ABSOLUTE_DIRECTORY = re.compile(r"""(?<![^\s'"])(?:[A-Za-z]:)?[/\\](?=\S)(?:[^/\\:]*[/\\])+""")


def write_page(path: Path, template: str, scripts: list[str], **context: Any) -> None:
    """Write a page with report.css and the named scripts inline. Its Content-Security-Policy blocks all others."""
    script = _MODULE_SYNTAX.sub("", _concatenate_files(scripts))
    script = f"const searchRules = {json.dumps(SEARCH_RULES)};\n{script}"
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    assets = {"style": _concatenate_files(["report.css"]), "script": script, "script_hash": script_hash}
    path.write_bytes(_get_environment().get_template(template).render(context | assets).encode(errors="replace"))


def truncate_text(text: str, length: int) -> str:
    """Return the first `length` characters, followed by an ellipsis if `text` is longer."""
    return text if len(text) <= length else f"{text[:length].rstrip()}…"


def strip_markup(texts: pd.Series) -> list[str]:
    """Return the texts as normalized plain text."""
    texts = texts.astype("str").str.replace(_TYPE_ARGUMENT_START, r"\1&lt;\2", regex=True)
    _, cleaned, _ = clean_fields(pd.DataFrame({"title": "", "description": texts, "transcript": ""}))
    return [normalize_text(text).strip() for text in cleaned.to_pylist()]


def _strip_directories(text: str) -> str:
    """Reduce each absolute path in `text` to its file name, because reports are shared with other people."""
    return _ABSOLUTE_DIRECTORY.sub("", text)


def _concatenate_files(names: list[str]) -> str:
    return "\n".join((TEMPLATE_DIRECTORY / name).read_text("utf-8") for name in names)


@cache
def _get_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # compiling a template takes longer than rendering it
    )
    environment.filters |= {
        "format_count": format_count,
        "format_number": "{:,}".format,
        "format_percent": "{:.0%}".format,
        "strip_directories": _strip_directories,
    }
    return environment
