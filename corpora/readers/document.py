"""Plain text and Markdown files: one unit per file, or a list of titles."""

import re
from statistics import median

import pyarrow as pa
import yaml

from .._text_arrays import make_text_array
from ..schema.names import is_title_name
from ._io import read_text
from ._records import Record, make_record
from ._source import ReadContext, Source

MAX_MEDIAN_TITLE_LENGTH = 120  # characters
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_HEADING = re.compile(r"\s*(?:#{1,6}[ \t]+(.+)|(.+)\n=+[ \t]*$)", re.MULTILINE)
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")


def _parse_front_matter(text: str) -> dict[str, str]:
    """Return the string fields of a YAML mapping under lowercase keys, with lists joined by commas."""
    try:
        mapping = yaml.load(text, yaml.BaseLoader)  # constructs only strings, lists and dictionaries
    except yaml.YAMLError, RecursionError:
        return {}
    fields = {}
    for key, value in mapping.items() if isinstance(mapping, dict) else ():
        items = value if isinstance(value, list) else [value]
        fields[key.lower()] = ", ".join(dict.fromkeys(item for item in items if isinstance(item, str)))
    return fields


def read_document(source: Source, context: ReadContext) -> Record:
    """Return the body as the transcript, and the title from the front matter or else from a leading heading."""
    text = re.sub(r"\r\n?", "\n", read_text(source.path, context)).strip()
    fields = {}
    if (block := _FRONT_MATTER.match(text)) and (fields := _parse_front_matter(block[1])):
        text = text[block.end() :]
    title = fields.get("title")
    if not title and (heading := _HEADING.match(text)):
        title, text = (heading[1] or heading[2]).removesuffix(" #"), text[heading.end() :]
    description = fields.get("description") or fields.get("summary")
    tags = fields.get("tags") or fields.get("keywords")
    return make_record(title=title, description=description, tags=tags, transcript=text.strip())


def read_title_list(source: Source, context: ReadContext) -> list[pa.Table]:
    """Return a table with one title per line, or no table for prose, whose lines are long or wrap mid-sentence."""
    lines = [line for line in map(str.strip, read_text(source.path, context).splitlines()) if line]
    if len(lines) < 3 or median(map(len, lines)) > MAX_MEDIAN_TITLE_LENGTH:
        return []
    lowercase_fraction = sum(line[0].islower() for line in lines) / len(lines)
    if 0.25 < lowercase_fraction < 0.95 and any(line.endswith(".") for line in lines):
        return []
    titles = lines[1:] if is_title_name(lines[0]) else lines
    return [pa.table({"title": make_text_array([_BULLET.sub("", title) for title in titles])})]
