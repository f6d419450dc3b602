"""Model-based test: random sequences of incremental runs, edits, refits and undos on one result directory."""

from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from click.testing import CliRunner
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from microclust.cli import main
from microclust.corpora import SAMPLE
from microclust.storage import _generation


def read_table(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def invoke_command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


# `serial` is a unit's true identity. No command is configured to use that column.
CATALOG = read_table(SAMPLE).query("subject in ['Astronomy', 'Cooking', 'Python programming', 'Music theory']")
CATALOG = CATALOG.rename(columns={"id": "serial"})[["serial", "title", "description"]].set_index("serial", drop=False)
INDICES = st.integers(0, 999)  # reduced modulo the number of subjects or units
GUARANTEED_UNDO_COUNT = 4


@dataclass
class ExpectedState:
    catalog: pd.DataFrame
    assignments: dict = field(default_factory=dict)  # the last subject and topic by serial, also of absent units
    decisions: dict = field(default_factory=dict)  # subject id by serial
    user_names: dict = field(default_factory=dict)  # by subject id
    merged_ids: set = field(default_factory=set)


def compute_expected_changes(before, after):
    """Return the ids that changes.csv must list, by kind of change."""
    common = after.join(before.add_prefix("old_"), how="inner")
    is_moved = common["cluster"] != common["old_cluster"]
    is_edited = (common["title"] != common["old_title"]) | (common["description"] != common["old_description"])
    return {
        "new": after["id"].drop(common.index),
        "removed": before["id"].drop(common.index),
        "edited": common["id"][is_edited],
        "moved": common["id"][is_moved],
        "topic changed": common["id"][~is_moved & (common["topic"] != common["old_topic"])],
    }


class ResultDirectoryMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.temporary_directory = TemporaryDirectory()
        self.output_directory = Path(self.temporary_directory.name, "out")
        self.expected = ExpectedState(CATALOG[:150])
        self.undo_stack = []  # pairs of an ExpectedState and its units
        self.issued_ids = set()
        self.has_undone = False

    def teardown(self):
        self.temporary_directory.cleanup()

    def read_units(self):
        return read_table(self.output_directory / "units.csv").set_index("serial")

    def select_subject(self, index):
        subjects = sorted(set(self.read_units()["cluster"]) - {""})
        return subjects[index % len(subjects)]

    def write_catalog(self, catalog):
        """Write the catalog with the ids of `id_scheme`, and return the arguments that run it."""
        path = self.output_directory.with_name("catalog.csv")
        id_columns = {"stable": {"id": catalog["serial"]}, "row numbers": {"id": range(len(catalog))}, "none": {}}
        catalog.assign(**id_columns[self.id_scheme]).to_csv(path, index=False)
        return "run", path, "--out", self.output_directory, "--direct"

    def record_assignments(self):
        units = self.read_units()
        self.expected.assignments |= {unit.Index: (unit.cluster, unit.topic) for unit in units.itertuples()}
        self.issued_ids |= {*units["cluster"], *units["topic"]}

    def publish(self, *arguments, is_incremental=False):
        """Invoke a command, and compare changes.csv with the actual differences."""
        before = self.read_units()
        result = invoke_command(*arguments)
        assert result.exit_code == 0, result.output
        if "unchanged" in result.output or "Nothing has changed" in result.output:
            return
        self.undo_stack.append((deepcopy(self.expected), before))
        after, changes = self.read_units(), read_table(self.output_directory / "changes.csv")
        for kind, ids in compute_expected_changes(before, after).items():
            assert sorted(changes["id"][changes["change"] == kind]) == sorted(ids), kind
        if is_incremental:
            self.check_assignments_are_stable(after)
        self.record_assignments()

    def check_assignments_are_stable(self, units):
        """Known units keep their nodes, and no node id is reused."""
        expected = self.expected
        known_ids = {node_id for assignment in expected.assignments.values() for node_id in assignment}
        known_ids |= {*expected.decisions.values(), *expected.user_names, ""}
        new_ids = {*units["cluster"], *units["topic"]} - known_ids
        assert new_ids.isdisjoint(self.issued_ids)
        for serial, (subject, topic) in expected.assignments.items():
            if serial in units.index and subject:
                assert units["cluster"][serial] == subject
                assert topic in ("", units["topic"][serial])

    def run_incremental(self, catalog):
        self.publish(*self.write_catalog(catalog), "--allow-shrink", is_incremental=True)
        self.expected.catalog = catalog

    @initialize(id_scheme=st.sampled_from(["stable", "row numbers", "none"]))
    def run_first(self, id_scheme):
        self.id_scheme = id_scheme
        options = "--clusters", 4, "--language", "english", "--selector", "none"
        result = invoke_command(*self.write_catalog(self.expected.catalog), *options)
        assert result.exit_code == 0, result.output
        self.record_assignments()

    @rule(start=st.integers(0, 40), stop=st.integers(120, len(CATALOG)), is_reversed=st.booleans())
    def add_and_remove_units(self, start, stop, is_reversed):
        catalog = CATALOG[start:stop].copy()
        catalog.update(self.expected.catalog)
        self.run_incremental(catalog[::-1] if is_reversed else catalog)

    @rule(index=INDICES)
    def remove_subject_units(self, index):
        is_kept = self.read_units()["cluster"] != self.select_subject(index)
        if is_kept.mean() > 0.5:
            self.run_incremental(self.expected.catalog[is_kept])

    @rule(stride=st.sampled_from([1, 7]), column=st.sampled_from(["title", "description"]))
    def edit_texts(self, stride, column):
        catalog = self.expected.catalog.copy()
        catalog.loc[catalog.index[::stride], column] += " (revised)"
        self.run_incremental(catalog)

    @rule(index=INDICES)
    def rename_subject(self, index):
        subject, name = self.select_subject(index), f"Mine {len(self.issued_ids)} {len(self.undo_stack)} {index}"
        self.publish("rename", self.output_directory, subject, name)
        self.expected.user_names[subject] = name

    @rule(subject_index=INDICES, unit_index=INDICES)
    def move_unit(self, subject_index, unit_index):
        units, subject = self.read_units(), self.select_subject(subject_index)
        serial = units.index[unit_index % len(units)]
        self.publish("move", self.output_directory, subject, units["id"][serial])
        self.expected.decisions[serial] = subject

    @rule(index=INDICES)
    def merge_subjects(self, index):
        target, source = self.select_subject(index), self.select_subject(index + 1)
        if target == source:
            return
        self.publish("merge", self.output_directory, target, source)
        expected = self.expected
        expected.merged_ids.add(source)
        expected.decisions |= {serial: target for serial, subject in expected.decisions.items() if subject == source}
        expected.user_names.pop(source, None)
        for serial in set(expected.assignments) - set(expected.catalog.index):
            if expected.assignments[serial][0] in (target, source):
                expected.assignments[serial] = target, ""

    @rule(options=st.sampled_from([(), ("--seed", 1), ("--clusters", 2), ("--clusters", 6), ("--clusters", "auto")]))
    def refit(self, options):
        expected = self.expected
        named_ids = set(expected.user_names) & set(self.read_units()["cluster"])
        self.publish(*self.write_catalog(expected.catalog), "--refit", *options)
        assert named_ids <= set(self.read_units()["cluster"])
        expected.assignments = {serial: expected.assignments[serial] for serial in expected.catalog.index}
        self.issued_ids.clear()  # an absent unit's topic may now be in another subject

    @precondition(lambda self: self.undo_stack)
    @rule()
    def undo(self):
        if "nothing to undo" in invoke_command("undo", self.output_directory).output:
            assert len(self.undo_stack) > GUARANTEED_UNDO_COUNT or self.has_undone
            return
        self.expected, units = self.undo_stack.pop()
        self.has_undone = True
        assert self.read_units().equals(units)

    @invariant()
    def check_units_match_expected_state(self):
        units, expected = self.read_units(), self.expected
        assert units.index.tolist() == expected.catalog.index.tolist()
        assert expected.merged_ids.isdisjoint(units["cluster"])
        for serial in expected.decisions.keys() & set(units.index):
            assert units.loc[serial, ["cluster", "confidence"]].tolist() == [expected.decisions[serial], "1"]
        for subject, name in expected.user_names.items():
            assert set(units["cluster_name"][units["cluster"] == subject]) <= {name}
        assert units.groupby("topic")["cluster"].nunique().drop("", errors="ignore").le(1).all()


def test_command_sequences_preserve_rows_decisions_names_and_ids(monkeypatch):
    monkeypatch.setattr(_generation, "write_run_report", lambda path, *_: path.touch())
    machine_settings = settings(
        max_examples=5,
        stateful_step_count=10,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(ResultDirectoryMachine, settings=machine_settings)
