"""Classification of columns by name. The word lists are model-written."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

MAX_NAME_LENGTH = 100  # characters of a cell that are examined when it may be a column name
TITLE_ROLES = ("title", "name")


def to_key(name: str) -> str:
    """Return the comparison key of a column name, which ignores case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, normalize("NFKD", name.casefold())))


def _to_keys(words: str) -> list[str]:
    return [to_key(word) for word in words.split()]


class Scope(IntEnum):
    """The entity whose title, id or description a column contains."""

    UNIT = 0  # video_title
    CONTAINER = 1  # course_title, which describes the unit only if each row is a course
    UNKNOWN = 2  # talk_title
    FOREIGN = 3  # channel_title


# Each role's words, the most likely first. If a name matches several roles, the first wins: titleUrl is a link.
_ROLE_WORDS = {
    "link": _to_keys("url link webpageurl permalink href uri enlace lien 链接"),
    "id": _to_keys("id identifier uuid guid youtubeid urn idnumber"),
    "transcript": _to_keys("transcript transcripts transcription captions subtitles transcripción transkript 字幕"),
    "description": _to_keys(
        "description descriptions desc shortdescription longdescription fulldescription summary abstract overview "
        "synopsis about subtitle headline text body content descripción descrição descrizione beschreibung "
        "beschrijving opis resumen résumé описание 描述 简介 課程簡介 课程简介 説明 概要 설명 "
        "tags tag keywords etiquetas 标签"
    ),
    "title": _to_keys("title titles título titre titel titolo tytuł название заголовок 标题 標題 タイトル 제목"),
    "name": _to_keys("name heading nombre nom nome naam 名称 课程名称 课程名"),
}
_UNIT_WORDS = _to_keys("video lesson unit lecture episode item resource content media 视频")
_WRAPPER_WORDS = _to_keys("snippet fields attributes metadata details properties display full")
_CONTAINER_WORDS = _to_keys("session activity page section module chapter course")
_FILLER_WORDS = _to_keys("value text original rendered plain default of the de del du la di do des")
_FOREIGN_WORDS = _to_keys(
    "first last surname user username author teacher instructor learner student speaker presenter owner creator "
    "channel playlist category thumbnail image"
)
_WORD_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words}
_PREFIXES = ["", *_UNIT_WORDS, *_WRAPPER_WORDS, *_CONTAINER_WORDS]
_KNOWN_NAME = re.compile(
    f"((?:{'|'.join(_PREFIXES[1:])}){{0,3}}?)({'|'.join(_WORD_ROLES)})"
    f"((?:{'|'.join(_FILLER_WORDS + _UNIT_WORDS + _CONTAINER_WORDS)}){{0,3}})"
)


class ParsedName(NamedTuple):
    """The role that a name suggests: "noun" for a bare noun such as `lesson`, "" for none. Lower ranks win ties."""

    role: str
    scope: Scope
    prefix_rank: int = len(_PREFIXES)
    word_rank: int = 0


@lru_cache(maxsize=1 << 14)
def parse_name(name: str) -> ParsedName:
    name = name[:MAX_NAME_LENGTH]
    key = to_key(name)
    if match := _KNOWN_NAME.fullmatch(key):
        prefix, word, suffix = match.groups()
        role = "title" if _WORD_ROLES[word] == "name" and prefix in _UNIT_WORDS else _WORD_ROLES[word]
        scope = Scope.CONTAINER if any(noun in prefix + suffix for noun in _CONTAINER_WORDS) else Scope.UNIT
        prefix_rank = _PREFIXES.index(prefix) if prefix in _PREFIXES else len(_PREFIXES)
        return ParsedName(role, scope, prefix_rank, list(_WORD_ROLES).index(word))
    if key in _UNIT_WORDS + _CONTAINER_WORDS:
        return ParsedName("noun", Scope.UNIT if key in ("video", "lesson", "lecture") else Scope.CONTAINER)
    words = _to_keys(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", normalize("NFC", name))) or [""]
    roles = {_WORD_ROLES.get(word) for word in words} | {"id" if words[-1] in ("key", "slug") else None}
    roles |= {_WORD_ROLES[word] for word in _WORD_ROLES if key.endswith(word) and (len(word) > 3 or not word.isascii())}
    word_forms = {*words, *(word.removesuffix("name").removesuffix("s") for word in words)}
    scope = Scope.UNKNOWN if word_forms.isdisjoint(_FOREIGN_WORDS) else Scope.FOREIGN
    return ParsedName(next((role for role in _ROLE_WORDS if role in roles), ""), scope)


def get_role(name: str) -> str:
    return parse_name(name).role


def is_known_name(name: str) -> bool:
    """Return whether `name` consists entirely of the words of common column names."""
    parsed = parse_name(name)
    return parsed.scope == Scope.UNIT or (parsed.scope == Scope.CONTAINER and parsed.role != "noun")


def is_title_name(name: str) -> bool:
    return is_known_name(name) and get_role(name) in TITLE_ROLES


def is_text_name(name: str) -> bool:
    return is_known_name(name) and get_role(name) not in ("id", "link")
