"""The main job: cluster a catalog into a result directory, or update the result that is there."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import pandas as pd

from .. import flows, taxonomy, textprep
from ..common import HeldError
from ..corpora import INPUT_SUFFIX, RESULT_COLUMNS, Catalog, Columns, TaxonomyEntry, read_taxonomy
from ..storage import Generation, ResultStore, Snapshot
from ..taxonomy import InputBaseline, Result, Tree
from . import _io_tasks as io_tasks
from ._input_notes import describe_input, detect_corrections
from ._namer import request_node_names
from ._outcome import Outcome, build_outcome, format_change_counts
from ._settings import AUTO_ENCODER, RunSettings
from ._stages import Stages, stage
from ._stored_settings import FIT_SETTINGS, describe_configuration, resolve_settings

MAIN_FILES = ("report.html", "units.csv", "clusters.csv", "questions.csv", "changes.csv")


@dataclass(frozen=True)
class RunPlan:
    """What a run starts from. For a first run, the result and summary of `previous` are empty."""

    previous: Snapshot
    requested: RunSettings
    settings: RunSettings  # `requested` over the stored settings
    changed_settings: set[str]
    entries: list[TaxonomyEntry]
    notes: list[str]

    @property
    def columns(self) -> Columns:
        settings = self.settings
        roles = {} if settings.refit else self.previous.summary.get("columns", {})
        return Columns(tuple(settings.text), settings.id, settings.labels, settings.course, settings.truth, roles)

    @property
    def baseline(self) -> InputBaseline:
        """A result of format 1 or 2 has only its number of units, and a changed --text voids the other counts."""
        unit_count, stored = len(self.previous.result.units), self.previous.summary.get("baseline")
        if stored and "text" not in self.changed_settings:
            return InputBaseline(**stored)
        return InputBaseline({"units": unit_count}, unit_count)

    @property
    def is_refit(self) -> bool:
        """Adding a taxonomy file, or closing one, implies --refit."""
        previous = self.previous.result
        is_new_taxonomy = not previous.tree.get_taxonomy_file_ids() or self.settings.closed > previous.closed
        return self.settings.refit or bool(self.entries and is_new_taxonomy)


def run_catalog(requested: RunSettings) -> Outcome:
    """Read the catalog, cluster it, and publish the result unless a guard holds the run."""
    store = ResultStore(requested.out)
    with store.lock():
        plan = _plan_run(store, requested)
        settings, previous = plan.settings, plan.previous
        queried = io_tasks.read_catalog(settings, plan.columns) if settings.database_urls else None
        fingerprint = io_tasks.compute_fingerprint(settings, plan.entries, queried)
        if fingerprint == previous.summary.get("fingerprint") and not (plan.changed_settings or settings.refit):
            previous.refresh_files()
            return _describe_unchanged(previous)

        catalog = queried or io_tasks.read_catalog(settings, plan.columns)
        hints = detect_corrections(catalog, previous, settings)
        generation = _build_generation(replace(plan, notes=plan.notes + hints), catalog, fingerprint)
        reasons = _check_run(plan, catalog, generation.result)
        if settings.dry_run:
            return _describe_dry_run(generation, reasons)
        if reasons:
            raise HeldError(
                f"The run is held, and the last result stays. {' '.join(reasons + hints)}\n"
                f"It would have made these changes: {format_change_counts(generation.summary['changes'])}. "
                "See them with --dry-run, and publish them with --accept."
            )
        io_tasks.publish(store, generation)
        outcome = _describe_published(store, build_outcome(generation.summary), generation.nodes)
        if generation.changes is not None and len(generation.changes):
            outcome.tables["changes"] = generation.changes
        return outcome


def _plan_run(store: ResultStore, requested: RunSettings) -> RunPlan:
    previous = Snapshot.read(store) if store.get_revision() else Snapshot(store, "", Result(), {}, {})
    settings, changed_settings = resolve_settings(requested, previous.summary.get("settings", {}))
    notes: list[str] = []
    entries = read_taxonomy(settings.taxonomy, settings.encoding, notes) if settings.taxonomy else []
    return RunPlan(previous, requested, settings, changed_settings, entries, notes)


def _build_generation(plan: RunPlan, catalog: Catalog, fingerprint: str) -> Generation:
    settings, previous, texts = plan.settings, plan.previous.result, catalog.units
    with ThreadPoolExecutor(1) as pool:
        blocking_keys = pool.submit(taxonomy.compute_blocking_keys, texts)
        if settings.encoder == AUTO_ENCODER:
            encoder = taxonomy.select_default_encoder(texts, settings.language)
            settings = settings.model_copy(update={"encoder": encoder})
        if settings.embeddings:
            texts = textprep.attach_embeddings(texts, textprep.read_embeddings(settings.embeddings, catalog.table))
        result = _compute_result(replace(plan, settings=settings), texts)
        duplicate_sets = stage(taxonomy.find_duplicates)(result, texts, blocking_keys.result())
    baseline = InputBaseline.measure(texts)
    summary = describe_configuration(settings) | {
        "command": "run --refit" if settings.refit else "run",
        "inputs": settings.input_names,
        "fingerprint": fingerprint,
        "columns": catalog.columns,
        "baseline": vars(baseline if settings.accept else baseline.extend(plan.baseline, settings.allow_shrink)),
        "seconds": {name: round(seconds, 3) for name, seconds in Stages.get_active().seconds.items()},
        "notes": describe_input(catalog, plan.requested, settings) + plan.notes + result.notes,
    }
    changes = taxonomy.compute_changes(previous, result) if plan.previous.summary else None
    return Generation.create(catalog.table, result, summary, changes, duplicate_sets)


def _compute_result(plan: RunPlan, texts: pd.DataFrame) -> Result:
    settings, previous = plan.settings, plan.previous
    if settings.cluster_count and not plan.entries and "clusters" not in plan.requested.model_fields_set:
        # The stored count is outdated if subjects were added or removed since.
        settings = settings.model_copy(update={"clusters": previous.summary["subjects"]})
    # The lazy export keeps a run with unchanged input from loading scikit-learn.
    result = flows.cluster_catalog(
        texts, settings, previous.result, plan.entries, plan.is_refit, plan.changed_settings & set(FIT_SETTINGS)
    )
    if settings.namer and settings.namer_model and not settings.dry_run:
        named_tree = Tree() if "namer" in plan.changed_settings else previous.result.tree
        result = request_node_names(result, named_tree, settings.namer, settings.namer_model)
    return taxonomy.create_next_version(previous.result, stage(taxonomy.select_questions)(result))


def _check_run(plan: RunPlan, catalog: Catalog, result: Result) -> list[str]:
    """Return the reasons to hold the run: those in its input, then those in its changes."""
    previous, allow_shrink = plan.previous.result, plan.settings.allow_shrink
    if plan.settings.accept or not plan.previous.summary:
        return []
    reasons = list(taxonomy.check_rows(previous, result, allow_shrink))
    if "text" not in plan.changed_settings:
        reasons += _check_text_columns(plan.previous, catalog, result)
    if not reasons:  # a sudden loss is also a cumulative one
        reasons += taxonomy.check_cumulative_loss(plan.baseline, InputBaseline.measure(catalog.units), allow_shrink)
    reasons += taxonomy.check_last_entry(previous, result, plan.entries)
    return reasons + taxonomy.check_guards(previous, result, allow_moves=plan.is_refit)


def _check_text_columns(previous: Snapshot, catalog: Catalog, result: Result) -> Iterator[str]:
    """Compare each stored text column with the input's column of that name, or else with the text of its role."""
    if (edited_rows := taxonomy.find_edited_rows(previous.result, result)).empty:
        return
    for role in textprep.TEXT_FIELDS:
        for name in previous.summary["columns"].get(role, []):
            stored = previous.read_columns([name + INPUT_SUFFIX if name in RESULT_COLUMNS[1:] else name]).squeeze(
                "columns"
            )
            is_empty = name in catalog.table and (catalog.table[name] == "").all()  # such a column has no role
            cells = catalog.table[name] if is_empty or name in catalog.columns.get(role, []) else catalog.units[role]
            yield from taxonomy.check_text_column(name, stored, cells, edited_rows)


def _describe_published(store: ResultStore, outcome: Outcome, nodes: pd.DataFrame) -> Outcome:
    files = [store.path / name for name in MAIN_FILES if (store.path / name).exists()]
    tables = {"subjects": taxonomy.build_subject_table(nodes)}
    return replace(outcome, tables=tables, notes=outcome.notes + store.notes, files=files)


def _describe_unchanged(snapshot: Snapshot) -> Outcome:
    outcome = build_outcome(snapshot.summary | {"notes": [], "changes": None})
    outcome.headline = f"The input and settings are unchanged, so the result stays: {outcome.headline}"
    outcome.is_unchanged = True
    return _describe_published(snapshot.store, outcome, taxonomy.build_node_table(snapshot.result))


def _describe_dry_run(generation: Generation, hold_reasons: list[str]) -> Outcome:
    outcome = build_outcome(generation.summary)
    outcome.headline = f"Nothing was published. It would be {outcome.headline}"
    outcome.notes += [f"The run would be held. {reason}" for reason in hold_reasons]
    outcome.tables["subjects"] = taxonomy.build_subject_table(generation.nodes)
    if generation.changes is not None:
        outcome.tables["would change"] = generation.changes
    return outcome
