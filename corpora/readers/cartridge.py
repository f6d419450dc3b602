"""IMS Common Cartridges, zipped or extracted: one unit per page, link, assignment, discussion and quiz."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import pyarrow as pa

from ...common import InputError
from ...common.limits import MAX_IN_MEMORY_BYTES
from ._discovery import MOODLE_MARKER, MOODLE_MESSAGE
from ._io import check_depth, check_size, decode_text, read_directory, wrap_read_errors
from ._markup import HtmlPage, parse_xml
from ._records import Record, build_table, make_record
from ._source import ReadContext, Source

_MANIFEST = "imsmanifest.xml"
_MARKUP_SUFFIXES = (".xml", ".html", ".htm")


def is_cartridge(path: Path) -> bool:
    """Return whether a .zip file has a manifest. Brightspace and Blackboard use that suffix for cartridges."""
    with wrap_read_errors(path, zipfile.BadZipFile, ValueError, NotImplementedError):
        if not zipfile.is_zipfile(path):
            return False
        with zipfile.ZipFile(path) as archive:
            return _MANIFEST in map(posixpath.basename, archive.namelist())


def _read_archive(path: Path) -> dict[str, bytes]:
    """Load the archive's HTML and XML into memory. Media files are not read, and nothing is written to disk."""
    errors = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
    with wrap_read_errors(path, *errors), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.lower().endswith(_MARKUP_SUFFIXES)]
        check_size(path, sum(member.file_size for member in members), path.stat().st_size, MAX_IN_MEMORY_BYTES)
        return {posixpath.normpath(member.filename.replace("\\", "/")): archive.read(member) for member in members}


def _walk_items(
    items: Iterable[Element], ancestor_titles: tuple[str, ...], source: Source, depth: int = 0
) -> Iterator[tuple[str, str, str]]:
    """Yield the resource id, title and module of each item of the manifest's organizations."""
    check_depth(source, depth)
    for item in items:
        title = " ".join((item.findtext("title") or "").split()) if item.tag == "item" else ""
        if resource_id := item.get("identifierref"):
            yield resource_id, title, " / ".join(filter(None, ancestor_titles[:2]))
        yield from _walk_items(item, (*ancestor_titles, title) if title else ancestor_titles, source, depth + 1)


def _parse_resource(data: bytes, path: Path, context: ReadContext) -> Record:
    if path.suffix.lower() != ".xml":
        page = HtmlPage(decode_text(data, path, context))
        is_unpublished = page.meta.get("workflow_state") == "unpublished"
        return {"title": page.title, "description": page.text, "is_unpublished": is_unpublished}
    root = parse_xml(data, path)
    texts = (HtmlPage(node.text or "").text for node in root.iter() if node.tag in ("text", "description", "mattext"))
    return {
        "title": "" if root.tag in ("course", "quiz", "topicMeta") else root.findtext("title"),  # Canvas metadata
        "description": " ".join(dict.fromkeys(filter(None, texts))),
        "url": next((url.get("href") for url in root.iter("url")), None) or root.findtext("launch_url"),
    }


def read_cartridge(source: Source, context: ReadContext) -> list[pa.Table]:
    files = read_directory(source) if source.path.is_dir() else _read_archive(source.path)
    manifest = min((name for name in files if posixpath.basename(name) == _MANIFEST), key=len, default=None)
    if not manifest:
        cause = MOODLE_MESSAGE if MOODLE_MARKER in files else f"has no {_MANIFEST}. Export it again."
        raise InputError(f"{source} {cause}")
    root, base = parse_xml(files[manifest], source.path / manifest), posixpath.dirname(manifest)
    course = (root.findtext("metadata//general/title/*") or "").strip()
    items: dict[str, tuple[str, str]] = {}
    for resource_id, title, module in _walk_items(root.findall("organizations[1]/*"), (course,), source):
        items.setdefault(resource_id, (title, module))
    resources = {resource.get("identifier", ""): resource for resource in root.iter("resource")}
    records = []
    for resource_id in items | resources:
        title, module = items.get(resource_id, ("", course))
        resource = resources.get(resource_id, Element("resource"))
        href = resource.get("href") or next((file.get("href", "") for file in resource.iter("file")), "")
        candidates = (posixpath.normpath(posixpath.join(base, name)) for name in (href, unquote(href)))
        file_name = next((name for name in candidates if name in files), None)
        fields = _parse_resource(files[file_name], source.path / file_name, context) if file_name else {}
        fields["title"] = title or fields.get("title")
        if fields.pop("is_unpublished", False):
            context.add_note("Skipped unpublished pages: {}.", fields["title"] or "")
        elif fields["title"]:
            if not file_name and href.lower().endswith(_MARKUP_SUFFIXES) and "://" not in href:
                context.add_note(f"{source} refers to missing files: {{}}.", href)
            records.append(make_record(id=resource_id, course=module, **fields))
    return [build_table(records, source)]
