"""Finding the units and nodes that spreadsheet cells refer to, after editing and conversion by Excel."""

import re
from difflib import SequenceMatcher
from functools import partial

import numpy as np
import pandas as pd

from ...common import InputError
from ...corpora import is_in, normalize_name
from ...taxonomy import NO_NODE, Node, Tree, get_node_states, had_text, split_path
from ._damage import LOSS_PATTERN, is_damaged

MIN_MISSPELLING_SIMILARITY = 0.8
COMPARED_TITLE_LENGTH = 80
SIGNIFICANT_DIGITS = {"stored_number": 15, "displayed_number": 6}  # in Excel
#: The column sets by which a row matches a unit, in order of precedence.
MATCH_COLUMNS = (
    ["id", "title"],
    ["stored_number", "title"],
    ["title"],
    ["id"],
    ["stored_number"],
    ["displayed_number"],
)
NUMBER_PATTERN = re.compile(r"[+-]?\d+(?:[.,]\d*)?(?:e[+-]?\d+)?", re.IGNORECASE)
PLAIN_NUMBER_PATTERN = r"-?(?:0|[1-9]\d{0,14})(?:\.\d*[1-9])?"  # Excel leaves these as they are
NUMERAL_PATTERN = re.compile(r"\b(?:\d+|[ivx]+|\w)\b[+#]*")


def find_sheet_units(known: pd.DataFrame, sheet: pd.DataFrame, is_required: pd.Series) -> pd.Series:
    """Return the rows of `known` that the sheet's rows refer to, under the sheet's index. A required row must match.

    Excel drops leading zeros, rounds long numbers, and converts other ids to dates and formulas, and row numbers
    shift between runs. A unique title therefore takes precedence over an id.
    """
    titles = _normalize_titles(sheet["title"]) if "title" in sheet else ""
    unmatched = pd.DataFrame({"id": sheet["id"], "title": titles})
    units = pd.DataFrame({"id": known["id"], "title": _normalize_titles(known["title"])})
    matches, is_ambiguous = [pd.Series(dtype=int)], _find_ambiguous_ids(units["id"], unmatched["id"])
    for columns in MATCH_COLUMNS:
        if unmatched.empty:
            break
        if (column := columns[0]) not in unmatched:  # computed on demand, as it is slow
            for table in (unmatched, units):
                table[column] = table["id"].map(partial(_format_as_excel_number, digits=SIGNIFICANT_DIGITS[column]))
        pairs = _join_rows(
            unmatched[~is_ambiguous[unmatched.index]] if columns == ["id"] else unmatched, units, columns
        )
        matches.append(pairs.set_index("row")["unit"])
        unmatched = unmatched.drop(pairs["row"].unique())
    if len(missing_ids := sheet["id"][sheet.index.isin(unmatched.index) & is_required]):
        raise InputError(
            f"No single unit has the id {missing_ids.iloc[0]!r}{' with that title' if 'title' in sheet else ''} "
            f"({len(missing_ids):,} such rows). If Excel has changed the ids, keep the title column in the table."
        )
    return pd.concat(matches).sort_index(kind="stable").astype(int)


def find_or_create_node(tree: Tree, name: str, parent: int = NO_NODE) -> Node:
    """Return the node with this name, former name or path, preferring a child of `parent`. A new name adds a node."""
    key = normalize_name(name)
    if children := tree.find_children_named(name, parent):
        return children[0]
    if tree.match_nodes(name) and not (parent != NO_NODE and key.isdigit()):
        return tree.find_node(name)
    for node in tree.nodes.values():
        if tree.resolve(node.parent) == parent and had_text(tree, node.id, name):
            return tree[tree.resolve(node.id)]
    *ancestors, last_name = split_path(name)
    if (parent_path := " > ".join(ancestors)) and last_name:
        return find_or_create_node(tree, last_name, find_or_create_node(tree, parent_path, parent).id)
    originals = [node.name for node in tree.get_live_nodes() if is_damaged(name, node.name)]
    if originals:
        cause = "" if LOSS_PATTERN.search(name) else f" from {originals[0]!r}"
        raise InputError(
            f"The name {name!r} looks as if a spreadsheet program converted it{cause}. Format the column as text and "
            "save it as UTF-8, or edit a workbook from `microclust export`."
        )
    if key.isdigit():
        return tree.find_node(name)
    candidates = tree.get_live_nodes() if parent == NO_NODE else tree.get_children(parent)
    similarities = {node.name: _compute_name_similarity(key, normalize_name(node.name)) for node in candidates}
    if max(similarities.values(), default=0) >= MIN_MISSPELLING_SIMILARITY:
        raise InputError(
            f"There is no subject or topic {name!r}. Did you mean {max(similarities, key=similarities.__getitem__)!r}? "
            "If it is a new node, create it first with `microclust move --new`."
        )
    return tree.add_user_node(name, parent)


def parse_node_ids(tree: Tree, cells: pd.Series, level: str) -> pd.Series:
    """Return the node ids in a `cluster` or `topic` column. Excel may have written 3 as 3.0 or 3,0."""
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
    if len(invalid := cells[(cells != "") & ~(numbers.between(0, 2**31) & (numbers % 1 == 0))]):
        raise InputError(f"The column {level} has {invalid.iloc[0]!r} for an id. Names go in {level}_name.")
    aliases = {node.alias: node.id for node in tree.nodes.values() if node.alias is not None and level == "topic"}
    return numbers.fillna(NO_NODE).astype(int).replace(aliases)


def compare_name(tree: Tree, node_id: int, name: str) -> str:
    """Return whether a name is the "same" as one that the node has had, a "damaged" form of one, or "different"."""
    if had_text(tree, node_id, name):
        return "same"
    return "damaged" if any(is_damaged(name, state.name) for state in get_node_states(tree, node_id)) else "different"


def compare_names(tree: Tree, node_ids: pd.Series, names: pd.Series) -> np.ndarray:
    codes, pairs = pd.MultiIndex.from_arrays([node_ids, names]).factorize()
    return np.array([compare_name(tree, node_id, name) for node_id, name in pairs], object)[codes]


def _find_ambiguous_ids(known_ids: pd.Series, sheet_ids: pd.Series) -> pd.Series:
    """Mark the ids that Excel could have made of another id, as 1.1 of 1.10, unless the sheet has kept such ids."""
    numbers = known_ids[known_ids.str.fullmatch(NUMBER_PATTERN.pattern, case=False)]
    convertible = numbers[~numbers.str.fullmatch(PLAIN_NUMBER_PATTERN)]
    if convertible.empty or is_in(sheet_ids, convertible).any():
        return pd.Series(False, sheet_ids.index)
    convert = partial(_format_as_excel_number, digits=SIGNIFICANT_DIGITS["stored_number"])
    return sheet_ids.map(convert).isin(convertible.map(convert))


def _join_rows(sheet: pd.DataFrame, units: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Return each `row` of the sheet with the `unit` that equals it in `columns`."""
    sheet = sheet[(sheet[columns] != "").all(axis=1)]
    if columns == ["displayed_number"]:
        sheet = sheet[sheet["id"].str.contains(r"\d[eE]\+\d")]
    pairs = sheet.reset_index(names="row").merge(units.reset_index(names="unit"), on=columns, suffixes=("", "_known"))
    if columns[0] != "id":  # only an unmodified id may refer to several units
        pairs = pairs.drop_duplicates("row", keep=False)
    if "title" not in columns:  # the id may now belong to another unit
        pairs = pairs.loc[list(map(_are_titles_similar, pairs["title"], pairs["title_known"], strict=True))]
    return pairs


def _normalize_titles(titles: pd.Series) -> pd.Series:
    return titles.str.replace("[\\s\u00a0]+", " ", regex=True).str.strip().str[:COMPARED_TITLE_LENGTH].str.lower()


def _are_titles_similar(sheet_title: str, known_title: str) -> bool:
    """Compare only ASCII letters and digits, which survive saving in the wrong encoding."""
    sheet_title, known_title = (re.sub("[^a-z0-9]", "", title) for title in (sheet_title, known_title))
    return not sheet_title or SequenceMatcher(None, sheet_title, known_title).ratio() >= 0.5


def _format_as_excel_number(unit_id: str, digits: int) -> str:
    """Return the id with `digits` significant digits, or "" if it is not a number."""
    if not NUMBER_PATTERN.fullmatch(unit_id):
        return ""
    if digits == SIGNIFICANT_DIGITS["stored_number"] and unit_id.isdigit():  # Excel truncates rather than rounds
        significant = unit_id.lstrip("0")
        unit_id = significant[:digits].ljust(len(significant), "0") or "0"
    return f"{float(unit_id.replace(',', '.')):.{digits - 1}e}"


def _compute_name_similarity(name: str, existing: str) -> float:
    """Return 0 for names that differ by a numeral or a whole word, such as "Algebra II" and "Algebra I"."""
    if NUMERAL_PATTERN.findall(name) != NUMERAL_PATTERN.findall(existing) or abs(len(name) - len(existing)) > 3:
        return 0
    if name.endswith(f" {existing}") or name.startswith(f"{existing} "):
        return 0
    return SequenceMatcher(None, name, existing).ratio()
