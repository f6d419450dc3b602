"""Column options, column roles, and the names of result columns."""

from collections.abc import Collection
from dataclasses import dataclass, field

from ...common import InputError, format_examples
from .names import to_key

RESULT_COLUMNS = (
    "id",
    "cluster",
    "cluster_name",
    "topic",
    "topic_name",
    "cluster_path",
    "cluster_code",
    "confidence",
    "second_cluster",
    "second_name",
    "words",
    "note",
)
INPUT_SUFFIX = "_input"  # appended to an input column that has the name of a result column
SOURCE_COLUMN = "source"  # identifies the input that a row comes from, if there are several
COURSE_COLUMN = "playlist_or_section"  # filled by the readers of video metadata and course exports
TEXT_ROLES = ("title", "description", "transcript")
ROLES = ("id", *TEXT_ROLES, "link", "course", "label", "truth")  # the columns of `Catalog.units`
OPTION_ROLES = {"id": "id", "labels": "label", "course": "course", "truth": "truth"}  # of the single-column options

Roles = dict[str, list[str]]  # the input columns of each role


@dataclass(frozen=True)
class Columns:
    """The column options, matched case-insensitively. Roles without an option are inferred.

    `previous_roles` has the roles of an earlier run, which resolve ambiguous cases.
    """

    text: tuple[str, ...] = ()
    id: str | None = None
    labels: str | None = None
    course: str | None = None
    truth: str | None = None
    previous_roles: Roles = field(default_factory=dict)

    def list_options(self) -> list[tuple[str, str]]:
        """Return (option, column name) for each column that an option names."""
        options = [("text", name) for name in self.text]
        return options + [(option, name) for option in OPTION_ROLES if (name := getattr(self, option))]

    def get_keys(self) -> frozenset[str]:
        """Return the comparison keys of the columns that the options name."""
        return frozenset(to_key(name) for _, name in self.list_options())

    def check_present(self, names: list[str], location: str) -> None:
        """Raise InputError if an option matches none of the column `names`."""
        for option, name in self.list_options():
            if not find_column(option, name, names):
                choices = format_examples(dict.fromkeys(names), 40)
                raise InputError(f"There is no column '{name}' in {location}. Set --{option} to one of: {choices}.")


DEFAULT_COLUMNS = Columns()


def is_result_table(names: Collection[str]) -> bool:
    """Return whether `names` are the columns of a result file, such as units.csv."""
    return all(name in names for name in ("id", "cluster", "cluster_name", "confidence", "note"))


def find_column(option: str, requested_name: str, names: list[str]) -> str | None:
    """Return the best match for an option's value among `names`. In a result table, it may have INPUT_SUFFIX."""
    suffixed_name = requested_name + INPUT_SUFFIX
    if is_result_table(names) and option != "id" and requested_name != "cluster_name" and suffixed_name in names:
        return suffixed_name
    matches = [name for name in names if name == requested_name]
    matches += [name for name in names if name.casefold() == requested_name.strip().casefold()]
    matches += [name for name in names if to_key(name) == to_key(requested_name) != ""]
    return matches[0] if matches else None
