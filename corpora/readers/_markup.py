"""Parsing of the XML and HTML in course exports and feeds."""

from html.parser import HTMLParser
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ...common import InputError
from ._io import wrap_read_errors

ENTITIES_MESSAGE = "declares XML entities, which are not supported. Replace them with their text."
_INLINE_TAGS = {"a", "b", "code", "em", "i", "span", "strong", "sub", "sup", "u"}


def parse_xml(data: bytes, location: object) -> Element:
    """Return the root element. Namespaces are removed from tags, because they differ between format versions."""
    with wrap_read_errors(location, ParseError, LookupError, ValueError):
        try:
            root = ElementTree.fromstring(data)
        except DefusedXmlException as error:
            raise InputError(f"{location} {ENTITIES_MESSAGE}") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


class HtmlPage(HTMLParser):
    """The `title`, the visible `text` and the `meta` tags of an HTML page or fragment."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.meta: dict[str | None, str | None] = {}
        self._buffers: dict[str, list[str]] = {"": [], "title": [], "script": [], "style": []}
        self._current_tag = ""
        self.feed(html.replace("<![", "<! ["))  # Word's marked sections, which older versions of the parser reject
        self.close()
        self.title, self.text = (" ".join("".join(self._buffers[tag]).split()) for tag in ("title", ""))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)
        self._current_tag = tag if tag in self._buffers else ""
        if tag == "meta":
            self.meta[dict(attrs).get("name")] = dict(attrs).get("content")

    def handle_endtag(self, tag: str) -> None:
        self._current_tag = ""
        self.handle_data("" if tag in _INLINE_TAGS else " ")

    def handle_data(self, data: str) -> None:
        self._buffers[self._current_tag].append(data)
