"""Video metadata inside JSON and JSON Lines files: yt-dlp's info files and YouTube Data API responses."""

import re
from collections.abc import Iterator
from typing import Any

from .._text_arrays import to_text
from ._records import Record, make_record
from ._source import ReadContext, Source

_SNIPPET_KEYS = ("channelId", "channelTitle", "resourceId", "publishedAt", "playlistId", "categoryId")
_TEXT_KEYS = ("title", "description", "tags")
_SKIP_NOTE = "Skipped entries that are not videos: {}."


def _get_object(item: Any, key: str) -> Record:
    return item[key] if isinstance(item, dict) and isinstance(item.get(key), dict) else {}


def _is_api_response(item: Record) -> bool:
    """Recognize a response by its `kind` or, if the `fields` parameter removed that, by its structure."""
    first = item["items"][0] if isinstance(item.get("items"), list) and item["items"] else item
    snippet = _get_object(first, "snippet")
    has_snippet = "title" in snippet and (first is not item or any(map(snippet.get, _SNIPPET_KEYS)))
    has_video_id = "videoId" in _get_object(first, "contentDetails")
    return str(item.get("kind")).startswith("youtube#") or has_snippet or has_video_id


def is_video_metadata(item: Any) -> bool:
    return isinstance(item, dict) and (
        not {"extractor", "extractor_key", "ie_key"}.isdisjoint(item)
        or ("webpage_url" in item and ("formats" in item or "_type" in item))
        or (len(item) == 1 and "code" in _get_object(item, "error"))
        or (not {"kind", "items", "snippet", "contentDetails"}.isdisjoint(item) and _is_api_response(item))
    )


class VideoCollector:
    """Collects each video once from any number of metadata items, and tracks the API's pagination."""

    def __init__(self, context: ReadContext) -> None:
        self.videos: dict[object, tuple[Source, Record]] = {}
        self._context = context
        self._page_count = self._next_token_count = self._previous_token_count = 0

    def add_metadata(self, item: Record, source: Source) -> None:
        """Add the item's videos. A duplicate fills in missing fields, and may complete a truncated description."""
        for video in self._extract_videos(item, source):
            video_id, url = to_text(video["id"]), to_text(video["url"])
            key = video_id if "youtu" in url else f"{video_id} {url}"  # ids are unique only within a site
            _, merged = self.videos.setdefault(key if video_id else len(self.videos), (source, video))
            description = max(merged["description"], video["description"], key=lambda text: len(to_text(text)))
            merged |= {name: merged[name] or value for name, value in video.items()} | {"description": description}

    def has_missing_page(self) -> bool:
        if self._previous_token_count:
            return self._next_token_count != self._previous_token_count
        return self._next_token_count == self._page_count > 0

    def _extract_videos(self, item: Record, source: Source, playlist_title: Any = None) -> Iterator[Record]:
        kind = str(item.get("kind") or item.get("_type") or "video").removeprefix("youtube#")
        children = item.get("items", item.get("entries"))
        if error := _get_object(item, "error"):
            reason = next(iter(re.findall(r"'reason': '(\w+)", str(error))), error.get("code"))
            self._context.add_note("The input is incomplete: found an API error in {}.", f"{source} ({reason})")
        elif isinstance(children, list):
            if "items" in item:
                self._page_count += 1
                self._next_token_count += bool(item.get("nextPageToken"))
                self._previous_token_count += bool(item.get("prevPageToken"))
            defaults = {} if "entries" in item else {"kind": "video"}
            for child in children:
                if isinstance(child, dict):
                    yield from self._extract_videos(defaults | child, source, item.get("title"))
                else:
                    self._context.add_note(_SKIP_NOTE, f"an unavailable entry in {source}")
        elif "kind" in item or "snippet" in item:
            yield from self._extract_api_video(item, kind, source)
        elif kind == "playlist":
            self._context.add_note(_SKIP_NOTE, f"a playlist in {source}")
        else:
            course = item.get("playlist_title") or item.get("playlist") or item.get("playlist_id") or playlist_title
            texts = {key: item.get(key) for key in _TEXT_KEYS}
            yield make_record(id=item.get("id"), url=item.get("webpage_url") or item.get("url"), course=course, **texts)

    def _extract_api_video(self, item: Record, kind: str, source: Source) -> Iterator[Record]:
        snippet = _get_object(item, "snippet")
        id_objects = _get_object(snippet, "resourceId"), _get_object(item, "contentDetails"), _get_object(item, "id")
        video_id = next((id_object["videoId"] for id_object in id_objects if "videoId" in id_object), None)
        if not video_id and kind == "video" and isinstance(item.get("id"), str):
            video_id = item["id"]
        if video_id or (kind == "video" and "id" not in item):
            url = f"https://www.youtube.com/watch?v={video_id}" if video_id else None
            texts = {key: snippet.get(key) for key in _TEXT_KEYS}
            yield make_record(id=video_id or None, url=url, course=snippet.get("playlistId"), **texts)
        else:
            self._context.add_note(_SKIP_NOTE, f"a {kind} in {source}")
