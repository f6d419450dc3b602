"""Classification of columns by their first cells."""

import re
from functools import cached_property

import pyarrow as pa

from .._text_arrays import unwrap_json_lists

SAMPLE_ROWS = 200
MIN_SAMPLE_ROWS = 5  # with fewer rows, distinct values are no evidence
MIN_PROSE_LENGTH = 60  # mean characters; half of that if the cells are sentences
MAX_TITLE_LENGTH = 90  # mean characters

_URL = re.compile(r"(?:https?://|www\.)\S+")
_FILE = re.compile(r"[^\n]{1,250}\.(?:srt|vtt|sbv|sjson|txt|json|pdf|mp[34]|m4a|jpe?g|png|webp|gif)(?:\?\S*)?", re.I)
_NON_TEXT = re.compile(
    rf"{_URL.pattern}|[\W\d_TZ]*|\S+@\S+|[\[{{]\s*[\"{{\]].*|(?i:true|false|yes|no|dr|mrs?|ms|prof)\.?", re.DOTALL
)
_CODE = re.compile(r"(?=.*[\d_./])[!-~]+|[A-Z]{2,}[ -]\d\S*")
_VIDEO_ID = re.compile(r"[\w-]{11}", re.ASCII)
_NAME_PARTICLE = re.compile(r"\b(?:Dr|Prof|Mrs?|Ms|van|von|der?|la|da|al|and)\b|[.,&;]")
_NOUN_SUFFIX = re.compile(r"\w{3}(?:ion|ics?|[tolgh][ryg]y|phy|ing|ment|[ae]nce|[ct]al|ity|is[mh]|ure|[^aeiousnm]s)\b")


class ColumnProfile:
    """Statistics of a column's first SAMPLE_ROWS rows. `cells` has the first 500 characters of the non-empty ones."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        sample = [cell.strip()[:500] for cell in unwrap_json_lists(column[:SAMPLE_ROWS]).to_pylist()]
        self.cells = list(filter(None, sample))
        self.has_enough_rows = len(sample) >= MIN_SAMPLE_ROWS
        self.mean_length = sum(map(len, self.cells)) / max(len(self.cells), 1)
        self.distinct_fraction = len(set(self.cells)) / max(len(sample), 1)
        self.is_mostly_distinct = len(set(self.cells)) > len(self.cells) / 2
        self.is_key = self.has_enough_rows and self.distinct_fraction > 0.95 and " " not in "".join(self.cells)
        self.has_sentences = sum(cell.endswith((".", "。")) for cell in self.cells) > len(self.cells) / 2

    def _mostly_matches(self, pattern: re.Pattern[str], min_fraction: float = 0.5) -> bool:
        return sum(bool(pattern.fullmatch(cell)) for cell in self.cells) > min_fraction * len(self.cells)

    @property
    def has_links(self) -> bool:
        """Whether the cells are URLs of pages or media, not of images or captions."""
        is_page_or_media = not self._mostly_matches(_FILE) or self.cells[0].endswith(("mp3", "mp4", "m4a"))
        return self._mostly_matches(_URL) and is_page_or_media

    @property
    def has_video_ids(self) -> bool:
        are_words = all(cell.isalpha() and cell[1:].islower() for cell in self.cells)
        return self._mostly_matches(_VIDEO_ID, 0.8) and not are_words

    @cached_property
    def has_text(self) -> bool:
        """Whether the cells are not numbers, dates, URLs, email addresses or ids. True for an empty column."""
        return not (self._mostly_matches(_NON_TEXT) or self.has_video_ids)

    @property
    def has_codes(self) -> bool:
        return self._mostly_matches(_CODE)

    @property
    def has_person_names(self) -> bool:
        """Whether the cells are two to four capitalized words without the suffixes typical of subject names."""
        values = set(self.cells)
        word_lists = [_NAME_PARTICLE.sub(" ", value).split() for value in values]
        name_count = sum(1 < len(words) < 5 and all(word[0].isupper() for word in words) for words in word_lists)
        subject_count = sum(bool(_NOUN_SUFFIX.search(value) or re.search(r"[\d:+#]", value)) for value in values)
        return self.has_enough_rows and name_count > 0.8 * len(values) and subject_count < 0.3 * len(values)

    @property
    def has_prose(self) -> bool:
        min_length = MIN_PROSE_LENGTH / 2 if self.has_sentences else MIN_PROSE_LENGTH
        return self.mean_length >= min_length and self.has_speech and not (self.has_codes or self.has_person_names)

    @property
    def has_distinct_prose(self) -> bool:
        return self.is_mostly_distinct and self.has_prose

    @property
    def has_titles(self) -> bool:
        """Whether the cells could be titles, regardless of the column's name."""
        if not self.has_text or self.has_codes or self.has_person_names or self.has_sentences:
            return False
        text = "".join(self.cells)
        has_words = sum(map(str.isalpha, text)) > 0.65 * len(text) and (" " in text or not text.isascii())
        is_varied = self.has_enough_rows and self.distinct_fraction > 0.5
        return has_words and is_varied and self.mean_length < MAX_TITLE_LENGTH

    @property
    def has_speech(self) -> bool:
        """Whether the cells could be transcripts, as opposed to file names or short list items such as languages."""
        if not self.has_text or self._mostly_matches(_FILE):
            return False
        items = [item.strip() for cell in self.cells for item in re.split("[,;|]", cell)]
        if sum(map(len, items)) >= 25 * len(items):
            return True
        return len(set(items)) > len(items) / 2 and any(re.search(r"\b[a-z]{3}|[.。、，]", item) for item in items)
