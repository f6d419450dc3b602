"""Inference of column roles from column names and profiles."""

import shlex
from functools import cached_property

import pyarrow as pa

from ...common import InputError, format_examples
from .columns import COURSE_COLUMN, RESULT_COLUMNS, TEXT_ROLES, Columns, Roles, find_column, is_result_table
from .header import is_header
from .names import TITLE_ROLES, Scope, get_role, parse_name, to_key
from .profile import SAMPLE_ROWS, ColumnProfile

# A name's contribution to the title score, by role and scope. Distinct values add up to 2 more.
TITLE_NAME_SCORES = {"title": (3, 2, 1.5), "name": (2, 2, 1), "noun": (1, 0.5, 0.5), "": (0, 0, 0.3)}
MIN_TITLE_SCORE_MARGIN = 0.3  # a smaller lead over the second-best column is ambiguous


class NoTextError(InputError):
    """A table has no column that could be a unit's text."""


class _Column(ColumnProfile):
    """A column's profile, its parsed name, and its role in the previous run."""

    def __init__(self, name: str, cells: pa.ChunkedArray, previous_role: str) -> None:
        super().__init__(cells)
        self.name, self.previous_role = name, previous_role
        self.role, self.scope, self.prefix_rank, self.word_rank = parse_name(name)
        self.rank = (self.scope, self.prefix_rank, self.word_rank, name != "id")
        self.filled_rows = {index for index, cell in enumerate(cells[:SAMPLE_ROWS].to_pylist()) if cell.strip()}

    def describes_unit(self, titles: list[_Column]) -> bool:
        """Return whether its name refers to the unit: course_id does with course_title, but not with video_title."""
        shares_prefix = any(self.prefix_rank == title.prefix_rank for title in titles)
        return self.scope == Scope.UNIT or (self.scope == Scope.CONTAINER and shares_prefix)

    @cached_property
    def title_score(self) -> float:
        """The evidence that this column is the title, or 0 if it cannot be."""
        if self.role not in TITLE_NAME_SCORES or self.scope == Scope.FOREIGN:
            return 0
        if self.scope == Scope.UNKNOWN or (self.role, self.scope) == ("noun", Scope.CONTAINER):
            is_eligible = self.has_titles or (self.role == "title" and self.has_text and self.is_mostly_distinct)
        else:
            may_be_text = self.has_text or not self.has_enough_rows
            is_eligible = self.role == "title" or (may_be_text and not (self.has_person_names or self.has_video_ids))
        if not (is_eligible or self.previous_role == "title"):
            return 0
        bonus = 0.5 * (to_key(self.name) == "title") + (self.previous_role == "title")
        score = TITLE_NAME_SCORES[self.role][self.scope] + bonus
        return score + 2 * self.distinct_fraction * (not self.has_codes) if self.has_text else score / 2


def _select_titles(columns: list[_Column], location: str) -> list[_Column]:
    """Return the best title column, and other title columns that are filled only in the rows where it is empty."""
    text_names = format_examples((column.name for column in columns if column.has_text), 40)
    remedy = f"Pass --text for each column to read, the title first, from: {text_names}."
    ranked = sorted((column for column in columns if column.title_score), key=lambda column: -column.title_score)
    if not ranked:
        for column in columns:
            if column.role == "name" and column.scope <= Scope.CONTAINER and column.has_person_names:
                raise InputError(f"Found no title column in {location}: '{column.name}' has person names. {remedy}")
        return []
    best, titles = ranked[0], ranked[:1]
    for other in ranked[1:]:
        is_tied = best.title_score - other.title_score < MIN_TITLE_SCORE_MARGIN
        if other.role in TITLE_ROLES and other.scope <= best.scope and other.filled_rows.isdisjoint(best.filled_rows):
            titles.append(other)
        elif is_tied and other.has_enough_rows and other.cells != best.cells:
            raise InputError(f"The title column of {location} is ambiguous: '{best.name}' or '{other.name}'. {remedy}")
    return titles


def _select_descriptions(columns: list[_Column], titles: list[_Column]) -> list[_Column]:
    """Return the unit's descriptions. Those of another scope count if they vary by row, or if the unit has none."""
    named = [column for column in columns if column.role == "description" and column.has_text]
    selected = [column for column in named if column.describes_unit(titles) or column.previous_role == "description"]
    needs_fallback = not selected and bool(titles) and to_key(titles[0].name) in TITLE_ROLES
    containers = [column for column in named if column.scope == Scope.CONTAINER]
    selected += [column for column in containers if needs_fallback or column.has_distinct_prose]
    if not any(column.has_prose for column in selected):
        selected += [column for column in named if column.scope == Scope.UNKNOWN and column.has_distinct_prose]
    if not selected and not (titles and titles[0].role):  # the column names are in an unknown language
        prose = [column for column in columns if not column.role and column.has_prose and column not in titles]
        selected = prose if len(prose) == 1 and prose[0].has_enough_rows else []
    deduplicated = {(column.word_rank, tuple(column.cells) or column.name): column for column in reversed(selected)}
    return [column for column in columns if column in deduplicated.values()]


def _select_id(columns: list[_Column], titles: list[_Column]) -> list[_Column]:
    ids = [column for column in columns if column.role == "id" and column.describes_unit(titles)]
    ids += [column for column in columns if column.previous_role == "id" or (column.role == "id" and column.is_key)]
    video_ids = [column for column in columns if column.has_video_ids]
    ids += [column for column in video_ids if column.is_key or to_key(column.name) in ("content", "video", "contenido")]
    return sorted(ids, key=lambda column: not column.cells)[:1]


def _select_link(columns: list[_Column], titles: list[_Column]) -> list[_Column]:
    links = [column for column in columns if column.role == "link" and column.describes_unit(titles)]
    for column in columns:
        if column.previous_role == "link" or (column.role != "id" and column.is_key and column.has_links):
            links.append(column)
    return links[:1]


def _select_roles(table: pa.Table, names: list[str], options: Columns, location: str) -> Roles:
    previous_roles = {name: role for role, role_names in options.previous_roles.items() for name in role_names}
    columns = [_Column(name, table[name], previous_roles.get(name, "")) for name in names]
    columns.sort(key=lambda column: column.rank)
    if options.text:  # the title serves only to find the matching id and link
        titles = [column for column in columns if column.role in TITLE_ROLES][:1]
    else:
        titles = _select_titles(columns, location)
    columns = [column for column in columns if column.scope != Scope.FOREIGN]
    transcripts = [column for column in columns if column.role == "transcript" and column.has_speech]
    selected = {
        "id": _select_id(columns, titles),
        "title": titles,
        "description": _select_descriptions(columns, titles),
        "transcript": [column for column in transcripts if column.describes_unit(titles) or column.has_prose],
        "link": _select_link(columns, titles),
    }
    roles = {role: [column.name for column in role_columns] for role, role_columns in selected.items()}
    for role in ("id", "link"):  # JSON records may differ in the case of a key
        roles[role] += [name for best in roles[role] for name in names if name != best and to_key(name) == to_key(best)]
    return roles


def _assign_text_roles(names: list[str]) -> Roles:
    """Assign roles to the columns of --text. The title is the first with a title's name, or else the first."""
    transcripts = [name for name in names if get_role(name) == "transcript"]
    others = [name for name in names if name not in transcripts]
    titles = [name for name in others if get_role(name) in TITLE_ROLES and parse_name(name).scope != Scope.FOREIGN]
    title = (titles or others)[:1]
    return {"title": title, "description": [name for name in others if name not in title], "transcript": transcripts}


def infer_roles(table: pa.Table, options: Columns, location: str) -> Roles:
    """Return the columns of every role, from the options and the table's first rows. Errors name `location`."""
    names = table.column_names
    explicit: Roles = {"text": [], "id": [], "labels": [], "course": [], "truth": []}
    for option, requested_name in options.list_options():
        if (name := find_column(option, requested_name, names)) and name not in explicit[option]:
            explicit[option].append(name)
    excluded = explicit["labels"] + explicit["truth"] + list(RESULT_COLUMNS[1:] if is_result_table(names) else ())
    if conflicts := [name for name in explicit["text"] if name in excluded]:
        raise InputError(f"'{conflicts[0]}' contains labels or results, so it cannot be text. Remove it from --text.")

    candidates = [name for name in names if name not in excluded]
    roles = _select_roles(table, candidates, options, location)
    if options.text or not is_header(names):
        roles |= _assign_text_roles(explicit["text"])
    if not any(roles[role] for role in TEXT_ROLES):
        profiles = (ColumnProfile(table[name]) for name in candidates if parse_name(name).scope != Scope.FOREIGN)
        error_type = InputError if any(profile.has_titles for profile in profiles) else NoTextError
        raise error_type(f"Found no text column in {location}. Set --text to one of: {format_examples(names, 40)}.")
    roles["id"] = explicit["id"] or (["id"] if is_result_table(names) else roles["id"])
    roles["course"] = explicit["course"] or [name for name in names if name == COURSE_COLUMN]
    return roles | {"label": explicit["labels"], "truth": explicit["truth"]}


def report_unused_prose(table: pa.Table, roles: Roles, options: Columns, location: str) -> list[str]:
    """Return a note that lists the prose columns without a role, if there are any and --text is not set."""
    if options.text:
        return []
    used_names = set(RESULT_COLUMNS).union(*roles.values())
    text_names = [name for role in TEXT_ROLES for name in roles[role]]
    used_cells = [ColumnProfile(table[name]).cells for name in text_names]
    profiles = {name: ColumnProfile(table[name]) for name in table.column_names if name not in used_names}
    unused = [name for name in profiles if profiles[name].has_distinct_prose and profiles[name].cells not in used_cells]
    if not unused:
        return []
    arguments = " ".join(f"--text {shlex.quote(name)}" for name in text_names + unused[:5])
    return [f"Unused prose columns in {location}: {format_examples(unused)}. To include them, pass: {arguments}"]
