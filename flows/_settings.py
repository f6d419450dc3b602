"""The settings of each job, which the command line, the flows, schedules and the estimator all validate here.

The command-line options are generated from these fields, so this module must not load NumPy.
"""

import re
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from .. import textprep
from ..common import InputError, check_local_path, is_connection_string, is_url, redact_secrets, store_secret
from ..common.limits import MAX_KEY_TERM_COUNT, MAX_SEED_COUNT, MAX_SUBJECT_COUNT
from ..selection import SELECTOR_NAMES
from ..storage.exports import DEFAULT_TABLE_PREFIX, is_export_target

AUTO_ENCODER = "auto"  # the default encoder for the catalog's languages


def _validate_language(value: str | None) -> str | None:
    if value and not textprep.get_language_name(value):
        raise ValueError("it should be the name or code of a language, such as spanish or pl")
    return textprep.get_language_name(value) if value else None


def _validate_selector(value: Any) -> Any:
    if not hasattr(value, "get_support") and value not in SELECTOR_NAMES:
        raise ValueError(f"it should be a scikit-learn selector, or one of {', '.join(SELECTOR_NAMES)}")
    return value


def _validate_namer_url(value: str | None) -> str | None:
    if value and not re.fullmatch(r"https?://[^@?#\s]+", value):
        raise ValueError("it should be like http://localhost:11434/v1, with any key in MICROCLUST_NAMER_KEY")
    return value


def _parse_location(value: Any) -> Any:
    """Return a path, or a database URL with its password redacted."""
    if is_url(value):
        return store_secret(value)
    if is_connection_string(value):
        raise ValueError("it should be a path, or a database URL such as postgresql://user@host/database")
    return Path(value) if isinstance(value, str) else value


def _validate_export_target(value: str) -> str:
    if not is_export_target(value):
        raise ValueError("it should be a local .json or .xlsx file, or a database URL")
    return str(_parse_location(value))


def _redact_notification_url(url: str) -> str:
    """Any part of a notification URL may be a token, so only its scheme stays."""
    scheme, _, remainder = url.partition("://")
    digest = sha256(url.encode()).hexdigest()[:8]
    return url if remainder.startswith("***/") else store_secret(url, f"{scheme if remainder else ''}://***/{digest}")


def _wrap_in_list(value: Any) -> Any:
    return [str(value)] if isinstance(value, str | Path) else value


def _declare_option(metavar: str | None, help_text: str, **click_parameters: Any) -> Any:
    return Field(description=help_text, json_schema_extra={"metavar": metavar, **click_parameters})


ClusterCount = Literal["auto"] | Annotated[int, Field(ge=1, le=MAX_SUBJECT_COUNT)]
KeyTermCount = Annotated[int, Field(ge=1, le=MAX_KEY_TERM_COUNT)]
SelectorName = Annotated[str, AfterValidator(_validate_selector)]
Language = Annotated[
    str | None,
    AfterValidator(_validate_language),
    _declare_option("NAME", "Language of the text, such as spanish. Default: detected."),
]
Labels = Annotated[str | None, _declare_option("COL", "Partly filled column of subjects to learn from.")]
Truth = Annotated[str | None, _declare_option("COL", "Column of true subjects, used only to score the result.")]
LocalPath = Annotated[Path, BeforeValidator(check_local_path)]
Embeddings = Annotated[
    str | None,
    AfterValidator(check_local_path),
    _declare_option("COL|FILE", "Precomputed embeddings: a column of vectors, or a .npy file with a row per unit."),
]


class Settings(BaseModel):
    """Immutable settings. Invalid or unknown ones raise InputError. `model_fields_set` has those that the user gave."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            details_by_name = {str(details["loc"][0]): details for details in error.errors()}
            lines = [self._format_error(name, details) for name, details in details_by_name.items()]
            raise InputError("\n".join(lines)) from None

    @classmethod
    def _format_error(cls, name: str, details: Any) -> str:
        if details["type"] == "extra_forbidden":
            similar = get_close_matches(name.lower(), cls.model_fields, n=1)
            hint = f"Did you mean {similar[0]!r}?" if similar else f"The settings are: {', '.join(cls.model_fields)}."
            return f"There is no setting {name!r}. {hint}"
        if details["type"] == "missing":
            return f"The setting {name!r} is required."
        reason = details["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if name == "clusters":
            reason = f"it should be 'auto' or an integer from 1 to {MAX_SUBJECT_COUNT}"
        if name in ("namer", "notify"):  # the value may contain a secret
            return f"{name} is not a valid URL: {reason}."
        return f"{name} cannot be {redact_secrets(repr(details['input']))}: {reason}."

    def given(self) -> dict[str, Any]:
        """Return the settings as deployment parameters. Defaults are omitted, so `model_fields_set` is preserved."""
        return self.model_dump(mode="json", exclude_unset=True)


class Options(Settings):
    """The parameters of a fit. `selector` is a name, or any scikit-learn selector."""

    clusters: Annotated[ClusterCount, _declare_option("N", "Number of subjects. Default: auto, to estimate it.")] = (
        "auto"
    )
    closed: Annotated[
        bool,
        _declare_option(None, "Assign every unit to an existing node, and add no subject.", flag="--closed/--open"),
    ] = False
    language: Language = None
    encoder: Annotated[
        str | None,
        AfterValidator(check_local_path),
        _declare_option(
            "[MODEL]",
            "Add a sentence encoder: a directory or a Hugging Face name. Default: one for the catalog's languages.",
            is_flag=False,
            flag_value=AUTO_ENCODER,
        ),
    ] = None
    selector: Annotated[Any, AfterValidator(_validate_selector)] = "abbpso"
    features: Annotated[KeyTermCount | None, _declare_option("N", "Number of key terms. Default: by catalog size.")] = (
        None
    )
    fold: bool = Field(default=True, description="Add the weight of dropped terms to the key terms. Default: on.")
    seed: Annotated[int, Field(ge=0, lt=2**32), _declare_option("N", "Random seed. Default: 0.")] = 0

    @classmethod
    def from_stored(cls, settings: dict[str, Any]) -> Self:
        """Create the options from the `settings` of run.json."""
        return cls(**{name: settings[name] for name in cls.model_fields if name in settings})

    @property
    def cluster_count(self) -> int | None:
        return None if self.clusters == "auto" else self.clusters


class JobSettings(Settings):
    inputs: list[Annotated[Path | str, BeforeValidator(_parse_location)]] = Field(
        min_length=1, description="The catalog's files, directories or database URLs."
    )
    out: Annotated[LocalPath, _declare_option("DIR", "Result directory.")]
    text: Annotated[list[str], _declare_option("COL", "Column to read as text; repeatable. Default: inferred.")] = []
    id: Annotated[str | None, _declare_option("COL", "Column that identifies a unit. Default: inferred.")] = None
    sql: Annotated[str | None, _declare_option("QUERY", "Query that selects the units from a database.")] = None
    encoding: Annotated[
        str | None,
        _declare_option("NAME", "Character encoding of non-Unicode input files, such as cp1251. Default: detected."),
    ] = None
    dask: Annotated[str | None, _declare_option("ADDRESS", "Run batches on the Dask cluster at this address.")] = None

    @property
    def database_urls(self) -> list[str]:
        return [location for location in self.inputs if isinstance(location, str)]

    @property
    def input_names(self) -> list[str]:
        names = [location.name if isinstance(location, Path) else location for location in self.inputs]
        return [name.encode(errors="replace").decode() for name in names]


class RunSettings(Options, JobSettings):
    """Cluster a catalog into the directory `out`, or update the result that is there."""

    selector: Annotated[
        SelectorName, _declare_option("NAME", f"Key term selector: {', '.join(SELECTOR_NAMES)}. Default: abbpso.")
    ] = "abbpso"
    taxonomy: Annotated[
        Annotated[str | None, BeforeValidator(lambda path: path and str(check_local_path(path)))],
        _declare_option("FILE", "Your own subjects: a table of names, or a text file with one name per line."),
    ] = None
    labels: Labels = None
    course: Annotated[str | None, _declare_option("COL", "Column with each unit's course or playlist.")] = None
    truth: Truth = None
    embeddings: Embeddings = None
    namer: Annotated[
        str | None,
        AfterValidator(_validate_namer_url),
        _declare_option("URL", "Request node names from the LLM at this OpenAI-compatible URL."),
    ] = None
    namer_model: Annotated[str | None, _declare_option("NAME", "Model name for --namer.")] = None
    export: Annotated[
        list[Annotated[str, BeforeValidator(str), AfterValidator(_validate_export_target)]],
        BeforeValidator(_wrap_in_list),
        _declare_option("FILE|URL", "Export the result afterwards, as `export --to` does; repeatable."),
    ] = []
    export_prefix: Annotated[
        str, _declare_option("TEXT", f"Prefix of the exported tables' names. Default: {DEFAULT_TABLE_PREFIX}.")
    ] = DEFAULT_TABLE_PREFIX
    notify: Annotated[
        list[Annotated[str, AfterValidator(_redact_notification_url)]],
        BeforeValidator(_wrap_in_list),
        _declare_option("URL", "Send the run status to this Apprise or webhook URL; repeatable."),
    ] = []
    notify_on: Annotated[
        list[Literal["published", "held", "failed"]],
        BeforeValidator(_wrap_in_list),
        _declare_option("STATE", "Notify only of published, held or failed runs; repeatable. Default: all three."),
    ] = ["published", "held", "failed"]
    refit: bool = Field(default=False, description="Fit again and match the subjects to the old ones. Units may move.")
    allow_shrink: bool = Field(default=False, description="Do not hold a run because units are missing from its input.")
    accept: bool = Field(default=False, description="Publish a run that would be held for changing too much.")
    dry_run: bool = Field(default=False, description="Show what the run would change, and publish nothing.")


class AssignSettings(JobSettings):
    """Assign units with a saved model, and write them to the file `out`."""

    out: Annotated[LocalPath, _declare_option("FILE", "Output .csv or .parquet file.")]
    model: Annotated[LocalPath, _declare_option("DIR", "Result directory of a run.")]
    embeddings: Embeddings = None


class CompareSettings(JobSettings):
    """Compare selectors on a catalog, and write the comparison to the directory `out`."""

    out: Annotated[LocalPath, _declare_option("DIR", "Output directory for the table and the report.")]
    truth: Truth = None
    labels: Labels = None
    language: Language = None
    clusters: Annotated[
        ClusterCount, _declare_option("N", "Number of subjects. Default: as many as --truth has, or else estimated.")
    ] = "auto"
    selectors: Annotated[
        list[SelectorName],
        Field(min_length=1),
        _declare_option("NAME", "Selector to evaluate; repeatable. Default: all.", flag="--selector"),
    ] = list(SELECTOR_NAMES)
    features: Annotated[list[KeyTermCount], _declare_option("N", "Number of key terms to evaluate; repeatable.")] = []
    seeds: Annotated[int, Field(ge=1, le=MAX_SEED_COUNT), _declare_option("N", "Number of seeds. Default: 3.")] = 3
