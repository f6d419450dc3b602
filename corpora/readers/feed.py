"""RSS and Atom feeds: one unit per item or entry."""

import io
import re
from pathlib import Path

import feedparser
import pyarrow as pa

from ...common import InputError
from ...common.limits import MAX_FEED_BYTES
from ._io import read_bytes, read_prefix, wrap_read_errors
from ._markup import ENTITIES_MESSAGE, HtmlPage
from ._records import Record, build_table, make_record
from ._source import ReadContext, Source

_START_TAG = re.compile(rb"<(?:\w+:)?(?:rss|feed|RDF)[\s>]")
_END_TAG = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>")
_ENCODING_ERRORS = (feedparser.CharacterEncodingOverride, feedparser.CharacterEncodingUnknown)


def is_feed(path: Path) -> bool:
    return bool(_START_TAG.search(read_prefix(path).replace(b"\0", b"")))


def _extract_text(detail: Record) -> str:
    return HtmlPage(detail["value"]).text if "html" in detail.get("type", "") else detail.get("value", "")


def _parse_entry(entry: Record) -> Record:
    descriptions = map(_extract_text, [entry.get("summary_detail", {}), *entry.get("content", [])])
    urls = (link.get("href") for link in entry.get("links", []) if link.get("rel") in ("alternate", "enclosure"))
    return make_record(
        id=entry.get("yt_videoid") or entry.get("id"),
        title=_extract_text(entry.get("title_detail", {})),
        description=max(descriptions, key=len) or entry.get("summary"),
        tags=[tag["term"] for tag in entry.get("tags", [])],
        url=next(urls, None),
    )


def read_feed(source: Source, context: ReadContext) -> list[pa.Table]:
    data = read_bytes(source.path)
    if len(data) > MAX_FEED_BYTES:
        raise InputError(f"{source} exceeds the limit of {MAX_FEED_BYTES // 10**6} MB for a feed. Split it.")
    markup = data.replace(b"\0", b"")  # so that ASCII patterns match UTF-16 too
    if b"<!ENTITY" in markup:
        raise InputError(f"{source} {ENTITIES_MESSAGE}")
    if not _END_TAG.search(markup):  # feedparser would silently return the entries before the truncation
        raise InputError(f"{source} is truncated, or is not an RSS or Atom feed. Download it again.")
    headers = {"content-type": f"application/xml; charset={context.encoding}"} if context.encoding else None
    with wrap_read_errors(source, ValueError, LookupError, AttributeError, TypeError):
        stream = io.BytesIO(data)  # given a stream, feedparser makes no requests
        feed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    if isinstance(feed.get("bozo_exception"), _ENCODING_ERRORS):
        raise InputError(f"{source} is not in its declared encoding. Fix it, or set --encoding.")
    return [build_table([_parse_entry(entry) for entry in feed.entries], source)]
