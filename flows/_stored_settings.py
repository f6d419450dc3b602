"""The settings that a result directory stores, and that later runs inherit."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..common import InputError
from ._settings import AUTO_ENCODER, Options, RunSettings

#: The settings that affect the subjects. Changing one requires --refit.
FIT_SETTINGS = (*(name for name in Options.model_fields if name != "closed"), "text", "labels", "course")
STORED_SETTINGS = (
    *FIT_SETTINGS,
    "id",
    "sql",
    "encoding",
    "truth",
    "taxonomy",
    "closed",
    "embeddings",
    "namer",
    "namer_model",
)
RECORDED_LIBRARIES = ("microclust", "nltk", "numpy", "scikit-learn", "wordllama")


def resolve_settings(requested: RunSettings, stored: dict[str, Any]) -> tuple[RunSettings, set[str]]:
    """Return the requested settings over the stored ones, and the names of those that changed. "" clears a setting."""
    values = stored | requested.model_dump(exclude_unset=True)
    values = {name: None if value == "" else value for name, value in values.items()}
    values["text"] = list(filter(None, values.get("text", [])))
    if values.get("encoder") == AUTO_ENCODER:
        values["encoder"] = stored.get("encoder") or AUTO_ENCODER
    if values.get("encoder") and Path(values["encoder"]).is_dir():
        values["encoder"] = str(Path(values["encoder"]).resolve())
    if str(values.get("embeddings")).lower().endswith(".npy"):
        values["embeddings"] = str(Path(values["embeddings"]).absolute())
    if values.get("taxonomy"):
        values["taxonomy"] = str(Path(values["taxonomy"]).absolute())
    settings = RunSettings(**values)
    if settings.encoder and settings.embeddings:
        raise InputError('Give --encoder or --embeddings, not both. "" clears one that the result directory stores.')
    if settings.namer and not settings.namer_model:
        raise InputError("--namer needs --namer-model, the name of the model.")
    if requested.sql and not requested.database_urls:
        raise InputError("--sql needs a database URL as the input, such as sqlite:///catalog.db.")
    if settings.closed and not (settings.taxonomy or stored):
        raise InputError("--closed needs existing subjects. Give them with --taxonomy.")

    previous = RunSettings(inputs=requested.inputs, out=requested.out, **stored) if stored else settings
    changed = [name for name in STORED_SETTINGS if getattr(previous, name) != getattr(settings, name)]
    if not settings.refit and (conflicts := [name for name in changed if name in FIT_SETTINGS]):
        details = (f"{name} was {getattr(previous, name)!r} and is {getattr(settings, name)!r}" for name in conflicts)
        raise InputError(
            f"{settings.out} was created with other settings: {'; '.join(details)}. "
            "Add --refit to apply them, which may move units, or use another --out."
        )
    return settings, set(changed)


def describe_configuration(settings: RunSettings) -> dict[str, Any]:
    """Return the `settings` and library `versions` of run.json."""
    return {
        "settings": settings.model_dump(include=set(STORED_SETTINGS)),
        "versions": {name: version(name) for name in RECORDED_LIBRARIES},
    }
