"""The job that compares the selectors on a catalog, and writes a table and a report."""

from functools import partial

from ..common import InputError
from ..corpora import Columns
from ..reporting import write_comparison_report
from ..storage import COMPARISON_FILE, ResultStore, write_csv_file
from ._comparison import compare_selectors
from ._io_tasks import read_catalog
from ._outcome import Outcome
from ._settings import CompareSettings, Options

REPORT_FILE = "report.html"


def run_comparison(settings: CompareSettings) -> Outcome:
    options, store = Options(clusters=settings.clusters, language=settings.language), ResultStore(settings.out)
    with store.lock():
        if store.get_revision() and COMPARISON_FILE not in store.get_paths():
            raise InputError(f"{settings.out} contains the result of a run. Give the comparison another --out.")
        columns = Columns(tuple(settings.text), settings.id, labels=settings.labels, truth=settings.truth)
        catalog = read_catalog(settings, columns)
        for option, field in (("labels", "label"), ("truth", "truth")):
            if (column := getattr(settings, option)) and (catalog.units[field] == "").all():
                raise InputError(f"The column {column!r} is empty. Fill it, or omit --{option}.")
        comparison = compare_selectors(catalog.units, options, settings.selectors, settings.features, settings.seeds)
        table, notes = comparison.table.round(3), catalog.notes + comparison.notes
        summary = vars(comparison) | {"inputs": settings.input_names, "seeds": settings.seeds, "notes": notes}
        report = {REPORT_FILE: lambda path: write_comparison_report(path, table, summary)}
        store.commit({COMPARISON_FILE: partial(write_csv_file, table)}, lambda paths: paths | report)
    files = [store.path / REPORT_FILE, store.path / COMPARISON_FILE]
    return Outcome(comparison.recommendation, {"comparison": table}, notes + store.notes, files)
