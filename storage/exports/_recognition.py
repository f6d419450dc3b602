"""Recognizing a result's export by its content, where there is no record of it: version 0.2.0 kept none.

The result may have been edited and updated since, so the export is compared with its former names and absent units too.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from ...taxonomy import TITLE_LENGTH, Result, generate_slugs, had_text
from .._snapshot import Snapshot

MIN_KNOWN_FRACTION = 0.5
XLSXWRITER_TIMESTAMP = (1980, 1, 31, 0, 0, 0)  # of every member of the archive


def has_units_of(result: Result, rows: pd.DataFrame) -> bool:
    """Return whether most exported `rows` are units of `result`, and none of their subjects is another result's."""
    tree = result.tree
    for subject, members in rows.groupby("cluster"):
        slugs = {node.slug for node in tree.nodes.values() if tree.get_original_subject(node.id) == subject}
        has_own_slug = not slugs.isdisjoint(members.get("slug", ()))  # `undo` discards a name, but not a slug
        has_own_name = had_text(tree, int(subject), members["cluster_name"].iloc[0])
        if subject >= tree.next_id or (subject in tree.nodes and not (has_own_slug or has_own_name)):
            return False
    return bool(_match_titles(rows, result.get_known_units()).mean() > MIN_KNOWN_FRACTION)


def is_unedited_export(path: Path, snapshot: Snapshot) -> bool:
    try:
        rows = _read_json(path, snapshot) if path.suffix.lower() == ".json" else _read_workbook(path)
        return rows is not None and has_units_of(snapshot.result, rows)
    except ValueError, LookupError, TypeError, RecursionError, BadZipFile, CalamineError:
        return False


def _has_edited_titles(rows: pd.DataFrame, snapshot: Snapshot) -> bool:
    """A title may also differ because the catalog changed it. Such a unit is untrained, except after a refit."""
    if "edited" in (snapshot.summary["changes"] or ()) and snapshot.result.units["is_trained"].all():
        return False
    known = snapshot.result.get_known_units()
    is_unchanged = rows["id"].isin(known["id"]) & ~rows["id"].isin(known["id"][~known["is_trained"]])
    return not _match_titles(rows[is_unchanged], known).all()


def _match_titles(rows: pd.DataFrame, units: pd.DataFrame) -> pd.Series:
    """Return a mask of the `rows` that have the id and the title of one of `units`."""
    row_keys, unit_keys = (table["id"] + "\n" + table["title"].str[:TITLE_LENGTH] for table in (rows, units))
    return row_keys.isin(unit_keys)


def _read_workbook(path: Path) -> pd.DataFrame | None:
    """Return the units, or None if another program has saved the file. The export has inline strings only."""
    with ZipFile(path) as archive:
        for member in archive.infolist():
            if member.date_time != XLSXWRITER_TIMESTAMP or "sharedStrings" in member.filename:
                return None
    with CalamineWorkbook.from_path(path) as workbook:
        header, *cells = workbook.get_sheet_by_name("units", load_merged_cells=False).to_python()
    rows = pd.DataFrame(cells, columns=header)
    return rows.assign(cluster=pd.to_numeric(rows["cluster"]))


def _read_json(path: Path, snapshot: Snapshot) -> pd.DataFrame | None:
    """Return the units, or None if the file was reformatted, or disagrees with itself or with the result."""
    text, tree = path.read_text("utf-8"), generate_slugs(snapshot.result.tree)
    content = json.loads(text)
    subjects, rows = content["subjects"], pd.DataFrame(content["units"])
    prefix = f'{{"subjects": {json.dumps(subjects, ensure_ascii=False)}, "units": [{{"id":"'
    if not (text.startswith(prefix) and text.endswith("}]}")) or len(content) > 2:
        return None
    for level, nodes in (("cluster", subjects), ("topic", [node for root in subjects for node in root["children"]])):
        counts = Counter(rows[[level, f"{level}_name"]].dropna().itertuples(index=False, name=None))
        if counts != Counter({(node["id"], node["name"]): node["units"] for node in nodes}):
            return None
    node_ids = {(node.public_id, node.slug): node.id for node in tree.nodes.values()}
    for node in _iter_nodes(subjects):
        node_id, labels = node_ids.get((node["id"], node["slug"])), filter(None, (node["name"], node["description"]))
        if node_id is not None and not all(had_text(tree, node_id, label) for label in labels):
            return None
    return None if _has_edited_titles(rows, snapshot) else rows


def _iter_nodes(nodes: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for node in nodes:
        yield node
        yield from _iter_nodes(node["children"])
