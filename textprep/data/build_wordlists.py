"""Rebuild wordlists.zip from Debian's wordnet-base and postgresql packages: python build_wordlists.py"""

from collections import Counter
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


def read_wordnet(name: str) -> list[list[str]]:
    lines = Path("/usr/share/wordnet", name).read_text().splitlines()
    return [line.split("|")[0].split() for line in lines if not line.startswith(" ")]


def find_non_nouns(lemmas: dict[str, set[str]]) -> set[str]:
    """Return the words that are never nouns, or are tagged with another part of speech over twice as often."""
    margin: Counter[str] = Counter()
    for sense, _, count in read_wordnet("cntlist.rev"):
        word, part = sense.split("%")
        margin[word] += -2 * int(count) if part.startswith("1") else int(count)
    return {word for word in set.union(*lemmas.values()) if word not in lemmas["noun"] or margin[word] > 1}


def find_fields() -> set[str]:
    """Return the fields of study, and the topic domains of WordNet with at least 12 members."""
    synsets = {line[0]: line for line in read_wordnet("data.noun")}
    stack, visited = [key for key, line in synsets.items() if "field_of_study" in line], set()
    while stack:
        visited.add(key := stack.pop())
        stack += [synsets[key][i + 1] for i, pointer in enumerate(synsets[key]) if pointer == "~"]
    visited |= {key for key, line in synsets.items() if line.count("-c") >= 12}
    names = (synsets[key][4 : 4 + 2 * int(synsets[key][3], 16) : 2] for key in visited)
    first_sense = {line[0]: line[-int(line[2])] for line in read_wordnet("index.noun")}
    return {word for words in names for word in words if word.isalpha() and first_sense.get(word) in visited}


lists = {path.name: path.read_text() for path in sorted(Path("/usr/share/postgresql").glob("*/tsearch_data/*.stop"))}
parts = ("noun", "verb", "adj", "adv")
lemmas = {part: {line[0] for line in read_wordnet(f"index.{part}") if line[0].isalpha()} for part in parts}
for part in ("noun", "verb"):
    lists[f"{part}.lemmas"] = "\n".join(sorted(lemmas[part]))
    lists[f"{part}.exceptions"] = "\n".join(map(" ".join, read_wordnet(f"{part}.exc")))
lists["not-nouns"] = "\n".join(sorted(find_non_nouns(lemmas)))
lists["fields"] = "\n".join(sorted(find_fields()))

with ZipFile(Path(__file__).with_name("wordlists.zip"), "w") as archive:
    for name, text in lists.items():
        archive.writestr(ZipInfo(name), text, ZIP_DEFLATED)
