"""The arguments of every reader: the source to read, and the options and notes of the current read."""

from dataclasses import dataclass, field
from pathlib import Path

from ...common import InputError, format_examples

_EXPORT_SUFFIXES = (".xml", ".html", ".htm", ".srt", ".sjson", ".vtt")


@dataclass
class Source:
    """A file, a course export or a database."""

    path: Path
    format: str  # a key of FORMATS, or "" if unknown
    name: str  # the path relative to `input_directory` without suffixes, or a redacted database URL
    language: str = ""
    input_directory: Path | None = None  # set if the source was found by walking that directory

    def __str__(self) -> str:
        return self.name if self.format == "database" else str(self.path)

    def list_files(self) -> list[Path]:
        """Return the file itself, or an export's markup and captions, except symbolic links that lead outside it."""
        if self.format == "database":
            return []
        if not self.path.is_dir():
            return [self.path]
        root = self.path.resolve()
        files = (path for path in self.path.rglob("*") if path.suffix.lower() in _EXPORT_SUFFIXES and path.is_file())
        return sorted(path for path in files if path.resolve().is_relative_to(root))


@dataclass
class ReadContext:
    """The options and accumulated state of one read."""

    expected_keys: frozenset[str] = frozenset()  # of column names that help to find a header
    encoding: str | None = None  # of non-Unicode files
    sql: str | None = None
    detected_encodings: dict[Path, str] = field(default_factory=dict)
    _notes: dict[str, dict[object, None]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError, ValueError:
            raise InputError(f"Unknown --encoding {self.encoding!r}. Use a name such as cp1252 or shift_jis.") from None

    def add_note(self, template: str, *items: object) -> None:
        """Record a note once. The `items` of all calls with one template replace its {}, so many files share a note."""
        self._notes.setdefault(template, {}).update(dict.fromkeys(items))

    def pop_notes(self) -> list[str]:
        notes, self._notes = self._notes, {}
        return [text.replace("{}", format_examples(items), 1) if items else text for text, items in notes.items()]
