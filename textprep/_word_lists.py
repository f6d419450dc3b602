"""Access to the bundled word lists."""

import re
from functools import cache
from importlib.resources import files
from zipfile import ZipFile

DATA_DIRECTORY = files(__package__) / "data"


@cache
def read_archived_file(name: str) -> str:
    """Return a file of wordlists.zip, which is derived from WordNet and Snowball, or "" if it is absent."""
    with (DATA_DIRECTORY / "wordlists.zip").open("rb") as file, ZipFile(file) as archive:
        return archive.read(name).decode() if name in archive.namelist() else ""


@cache
def load_word_list(name: str) -> frozenset[str]:
    """Return the whitespace-separated words of a `.txt` file (with # comments), or of a file of wordlists.zip."""
    if name.endswith(".txt"):
        return frozenset(re.sub("#.*", "", (DATA_DIRECTORY / name).read_text("utf-8")).split())
    return frozenset(read_archived_file(name).split())


@cache
def load_stop_words(language: str) -> frozenset[str]:
    """Return a language's stop words and the English ones, because titles in all languages quote English."""
    return load_word_list(f"{language}.stop") | load_word_list("english.stop") | load_word_list("filler.txt")
