"""Parsing of file names: the recording that a file belongs to, and its language."""

import locale
import re
from pathlib import PurePath
from unicodedata import normalize

MEDIA_SUFFIXES = "mp[34]|m4[av]|wav|webm|mkv|mov|ogg|flac"
_EXTRA_LANGUAGE_CODES = (
    "no iw in ji jv tl fil yue haw ceb und eng spa fra fre deu ger ita por rus jpn kor zho chi ara hin nld dut pol tur "
    "swe dan nor fin ces cze ell gre heb ukr vie tha ind hun ron rum"
)
_LOCALES = [*locale.windows_locale.values(), *_EXTRA_LANGUAGE_CODES.split()]
_LANGUAGE_CODE = "|".join(sorted({name.partition("_")[0] for name in _LOCALES}))
_LANGUAGE_TAG = rf"(?:{_LANGUAGE_CODE})(?:[-_][\w-]+)?"
_FILE_NAME = re.compile(rf"(.+?)(?:\.info|\.srt|\.({_LANGUAGE_TAG}))?\.\w+(?:\.gz)?", re.IGNORECASE)
_TRANSCRIPT_WORD = r"transcript(?:ion)?|captions?|subtitles?"
_QUALIFIER = rf"\.(?:{_LANGUAGE_TAG}|cc|auto|sdh|forced|{MEDIA_SUFFIXES})|[-_. ](?:{_TRANSCRIPT_WORD})"
_AFFIXES = re.compile(rf"^[0-9a-f]{{32}}_|(?:{_QUALIFIER}){{1,4}}$", re.IGNORECASE)
_GENERIC_STEM = re.compile(rf"{_TRANSCRIPT_WORD}|data|info|meta(?:data)?|index|video|audio|{_LANGUAGE_CODE}", re.I)
_EMBEDDED_ID = re.compile(
    r".*\[([^][]+)\]|.*-([\w-]{11})|((?=\D+\d|\d{6})[^\s_]{4,})[_ ].*|.*[_ ]((?=\D+\d|\d{6})[^\s_]{4,})"
)


def split_file_name(file_name: str) -> tuple[str, str]:
    """Return a file name without its suffixes, and the language tag among them or ""."""
    match = _FILE_NAME.fullmatch(file_name)
    return (match[1], match[2] or "") if match else (file_name, "")


def get_recording_stem(path: PurePath) -> str:
    """Return the recording's name: "Cells" for `Cells.mp4.en.vtt` and for `Cells/transcript.txt`."""
    stem = _AFFIXES.sub("", split_file_name(normalize("NFC", path.name))[0])
    return path.parent.name if path.parent.name and _GENERIC_STEM.fullmatch(stem) else stem


def extract_id(stem: str) -> str:
    """Return the id in a stem such as `Cells [dQw4w9WgXcQ]` or `v0012_Cells`, or ""."""
    match = _EMBEDDED_ID.fullmatch(stem)
    return match[match.lastindex or 0] if match else ""
