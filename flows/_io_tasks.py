"""The stages that read the input and publish the result. They load neither scikit-learn nor NLTK."""

from hashlib import sha256

from .. import corpora
from ..corpora import Catalog, Columns, TaxonomyEntry
from ..storage import Generation, ResultStore
from ._settings import JobSettings
from ._stages import retrying_stage, stage


@retrying_stage
def read_catalog(settings: JobSettings, columns: Columns) -> Catalog:
    """Read files, directories and databases as one catalog."""
    return corpora.read_catalog(settings.inputs, columns, settings.encoding, settings.sql)


@retrying_stage
def compute_fingerprint(settings: JobSettings, entries: list[TaxonomyEntry], queried: Catalog | None) -> str:
    """Hash the input files, or the rows `queried` from a database, and the taxonomy file's entries."""
    fingerprint = queried.compute_fingerprint() if queried else corpora.compute_fingerprint(settings.inputs)
    # Stored fingerprints depend on this exact text.
    texts = [f"Entry(path={entry.path!r}, description={entry.description!r}, code={entry.code!r})" for entry in entries]
    return fingerprint + (sha256(f"[{', '.join(texts)}]".encode()).hexdigest() if entries else "")


@stage
def publish(store: ResultStore, generation: Generation) -> None:
    generation.publish(store)
