"""Open edX course exports (OLX), as a directory or a tar archive: one unit per video."""

import json
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element

import pyarrow as pa

from ...common import InputError, format_examples
from ...common.limits import MAX_IN_MEMORY_BYTES, MAX_STREAMED_BYTES
from ._discovery import MOODLE_MARKER, MOODLE_MESSAGE
from ._io import check_depth, check_size, decode_text, open_binary, read_directory, wrap_read_errors
from ._markup import parse_xml
from ._records import Record, build_table, make_record
from ._source import ReadContext, Source
from .captions import parse_captions

_MEMBER_SUFFIXES = (".xml", ".srt", ".sjson", ".vtt")
_VIDEO_TAGS = ("video", "videoalpha")
_SECTION_TAGS = ("course", "chapter", "sequential", "vertical")
_WRAPPER_TAGS = ("videosequence", "problemset", "split_test", "conditional", "library_content", "wrapper")


def _read_archive(path: Path) -> dict[str, bytes]:
    """Load the archive's XML and captions into memory. Links are not followed, and nothing is written to disk."""
    files, total_size, loaded_size, file_size = {}, 0, 0, path.stat().st_size
    with open_binary(path) as file, wrap_read_errors(path, tarfile.TarError), tarfile.open(None, "r|", file) as archive:
        for member in archive:
            total_size += member.size
            check_size(path, total_size, file_size, MAX_STREAMED_BYTES)
            is_needed = member.isfile() and member.name.lower().endswith(_MEMBER_SUFFIXES)
            if is_needed and (content := archive.extractfile(member)):
                loaded_size += member.size
                check_size(path, loaded_size, file_size, MAX_IN_MEMORY_BYTES)
                files[str(PurePosixPath(member.name))] = content.read()
    return files


def read_olx(source: Source, context: ReadContext) -> list[pa.Table]:
    files = read_directory(source) if source.path.is_dir() else _read_archive(source.path)
    if MOODLE_MARKER in files:
        raise InputError(f"{source} {MOODLE_MESSAGE}")
    roots = [name.removesuffix("course.xml") for name in sorted(files) if PurePosixPath(name).name == "course.xml"]
    roots = [root for root in roots if not any(root != other and root.startswith(other) for other in roots)]
    if not roots:
        raise InputError(f"{source} is not an Open edX export (no course.xml). Extract it and pass the directory.")
    records = []
    for root in roots:
        course_files = {name.removeprefix(root): data for name, data in files.items() if name.startswith(root)}
        records += _CourseParser(source.path / root, course_files, context).read_videos()
    return [build_table(records, source)]


class _CourseParser:
    """Walks one course. Pointers are resolved in `files` only, so that none can lead outside the export."""

    def __init__(self, path: Path, files: dict[str, bytes], context: ReadContext) -> None:
        self.path, self.files, self.context = path, files, context
        self.visited_files: set[str] = set()
        self.missing_files: list[str] = []
        self.language = "en"

    def read_videos(self) -> list[Record]:
        records = list(self._walk_node(self._parse_file("course.xml"), {}, 0))
        unvisited = sorted(self.files.keys() - self.visited_files)
        if unused := format_examples(name for name in unvisited if PurePosixPath(name).parent.name in _VIDEO_TAGS):
            self.context.add_note(f"Skipped videos that are drafts or in no section of {self.path}: {unused}.")
        if self.missing_files:
            self.context.add_note(f"{self.path} refers to missing files: {format_examples(self.missing_files)}.")
        if not records:
            self.context.add_note(f"{self.path} has no videos.")
        return records

    def _parse_file(self, file_name: str) -> Element:
        self.visited_files.add(file_name)
        return parse_xml(self.files[file_name], self.path / file_name)

    def _walk_node(self, node: Element, section_titles: dict[str, str], depth: int) -> Iterator[Record]:
        check_depth(self.path, depth)
        if node.tag not in _SECTION_TAGS + _WRAPPER_TAGS + _VIDEO_TAGS:
            return
        url_name = node.get("url_name", "")
        if url_name and not len(node) and set(node.attrib) <= {"url_name", "org", "course", "xblock-family"}:
            file_name = f"{node.tag}/{url_name.replace(':', '/')}.xml"  # the node is a pointer to this file
            if file_name not in self.files:
                self.missing_files.append(file_name)
            if file_name in self.visited_files or file_name not in self.files:
                return
            node = self._parse_file(file_name)
        title = node.get("display_name", "").strip()
        if node.tag in _VIDEO_TAGS:
            yield self._parse_video(node, url_name, title, section_titles)
            return
        if node.tag == "course":
            self.language = node.get("language", "en")
        if title and node.tag in _SECTION_TAGS:
            section_titles = section_titles | {node.tag: title}
        for child in node:
            yield from self._walk_node(child, section_titles, depth + 1)

    def _parse_video(self, node: Element, url_name: str, title: str, section_titles: dict[str, str]) -> Record:
        sections = [text for tag, text in section_titles.items() if tag != "course"]
        if title in ("", "Video") and sections:  # "Video" is the default name in Studio
            title = sections[-1]
        youtube_id = node.get("youtube_id_1_0") or node.get("youtube", "").partition("1.00:")[2].partition(",")[0]
        media_url = next((child.get("src") for child in node.iter("source")), None)
        return make_record(
            id=url_name,
            title=title,
            description="\n".join(dict.fromkeys(text for text in sections if text != title)),
            transcript=self._read_transcript(node, youtube_id),
            url=f"https://www.youtube.com/watch?v={youtube_id}" if youtube_id else media_url,
            course=" / ".join(section_titles[tag] for tag in ("course", "chapter") if tag in section_titles),
        )

    def _read_transcript(self, node: Element, youtube_id: str) -> str:
        """Return the transcript in the course's language, or else in English, or else any."""
        tracks = {}
        for child in node.iter("transcript"):
            language = child.get("language") or child.get("language_code")
            tracks[language] = child.get("src") or f"{node.get('edx_video_id')}-{language}.{child.get('file_format')}"
        with suppress(ValueError, TypeError, RecursionError):
            tracks = dict(json.loads(node.get("transcripts", "{}"))) | tracks
        legacy_tracks = [f"subs_{name}.srt.sjson" for name in (node.get("sub"), youtube_id)]
        for track in (tracks.get(self.language), tracks.get("en"), *legacy_tracks, *tracks.values()):
            if (file_name := f"static/{track}") in self.files:
                path = self.path / file_name
                return parse_captions(decode_text(self.files[file_name], path, self.context), path)
        self.missing_files += [f"static/{track}" for track in tracks.values()]
        return ""
