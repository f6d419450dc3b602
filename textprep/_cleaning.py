"""Removal of markup, URLs, credits, sound annotations, speaker labels and placeholders from text."""

import html
import re
import unicodedata

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TEXT_FIELDS = ["title", "description", "transcript"]

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
# Attributes must have values, so that "a<b and c>d" is not parsed as a tag.
_ATTRIBUTE = r"""\s+(?:[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+)|allowfullscreen|controls)"""
_NAME = r"(?:(?:Drs?|Prof|Mrs?|Ms|[A-Z])\.|\p{Lu}[\pL'’-]*)"
# "Produced by" starts a credit, but "energy produced by Fusion" does not.
_CREDIT_PREFIX = (
    r"(?i:(?:speaker|presenter|instructor|lecturer|teacher|author|narrator|host)(?:s|\(s\))?:"
    r"|(?:presented|narrated|taught|hosted) by:?|conversation (?:with|between))"
    r"|(?:Created|Produced|Written|Edited|Directed) [Bb]y:?"
)
_UNAVAILABLE = (
    "private|deleted|removed|unavailable|no longer available|not available|hidden|privad[oa]|eliminad[oa]|excluíd[oa]"
    "|no disponible|privée?|supprimée?|indisponible|privates|gelöschtes|nicht verfügbar|privato|eliminato"
)
_CONTENT_TYPE = "v[ií]d[eé]o|item|content|lesson|episode|post|recording|course"
_PLACEHOLDER = (
    rf"(?i:^\W*(?:(?:watched |viewed )?(?:this |an? |the )?(?:(?:{_UNAVAILABLE}) (?:{_CONTENT_TYPE})"
    rf"|(?:{_CONTENT_TYPE}) (?:that |is |was |has been )*(?:{_UNAVAILABLE})(?: by [\w ]{{1,30}})?)"
    r"|deleted|removed|unavailable)\W*$)"
)
_MARKUP = [
    r"(?is:<script\b.*?</script>|<style\b.*?</style>|<!--.*?-->)",
    rf"</?[a-zA-Z][a-zA-Z0-9:]*(?:{_ATTRIBUTE})*\s*/?>",
    r"\]\([^\s()]*\)",  # the target of a Markdown link
    r"(?i:https?://|www\.)[!#-;=?-~]+",
    r"[\w.+-]+@[\w-]+\.[\w.]+",
    r"&nbsp;",
    _PLACEHOLDER,
]
_CREDITS = rf"\b(?:{_CREDIT_PREFIX}) *{_NAME}(?:,? +(?:and |& |&amp; )?{_NAME})*"
_SOUNDS = (
    r"(?:\[[^\[\]]{2,40}\])+(?:[^(\pL]|$)"
    r"|(?i:[(*](?:\w+ ){0,2}(?:music|applau|laugh|inaudible|silence|cheer)\w*(?: \w+)?[)*])"
)
_SPEAKERS = rf"(?:{_NAME} ){{0,2}}{_NAME}(?: \d+)?: |(?m:^(?:{_NAME} +){{1,3}}\(?\d+:\d\d[\d:]*\)?\s*$)"
_NOISE = {
    "title": "|".join(_MARKUP),
    "description": "|".join([*_MARKUP, _CREDITS]),
    "transcript": "|".join([*_MARKUP, _CREDITS, _SOUNDS, _SPEAKERS]),
}


def clean_fields(units: pd.DataFrame, affixes: str = "") -> list[pa.Array]:
    """Return the cleaned TEXT_FIELDS, each of shape (n_units,). `affixes` is a regex from `find_title_affixes`."""
    fields = [pa.table(units[[name]])[name].cast(pa.large_string()).combine_chunks() for name in TEXT_FIELDS]
    if affixes:
        stripped = pc.replace_substring_regex(fields[0], affixes, "")
        has_letters = pc.match_substring_regex(stripped, r"\pL")  # false if the affix is the whole title
        fields[0] = pc.if_else(has_letters, stripped, fields[0])
    return [
        pc.replace_substring_regex(field, _NOISE[name], " ") if pc.any(pc.not_equal(field, "")).as_py() else field
        for name, field in zip(TEXT_FIELDS, fields, strict=True)
    ]


def normalize_text(text: str) -> str:
    """Unescape HTML entities, remove invisible characters and apply Unicode NFKC normalization."""
    text = html.unescape(text)
    return text if text.isascii() else unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
