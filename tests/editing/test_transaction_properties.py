"""Model-based test: two clients edit, revert and undo while runs change the catalog."""

import os
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pandas as pd
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from microclust import editing, taxonomy
from microclust.common import InputError
from microclust.corpora import normalize_name
from microclust.flows import RunSettings, run_catalog
from microclust.storage import ResultStore, Snapshot

INDICES = st.integers(0, 999)  # reduced modulo the number of choices
CLIENTS = st.sampled_from([0, 1])
NAMES = st.sampled_from(["Alpha", "alpha", "Beta", "Cooking", "Baking"])
EXAMPLE_COUNT = int(os.environ.get("MICROCLUST_TEST_EXAMPLES", 4))


def describe_result(result):
    """Return all that the result's files show of its units and nodes."""
    nodes = taxonomy.build_node_table(result).drop(columns="revision")
    return taxonomy.build_unit_table(result).to_csv(), nodes.to_csv(), taxonomy.build_browse_tree(result, nodes)


def get_decisions(result):
    return result.get_known_units().query("decided_node >= 0").set_index("key")["decided_node"]


class EditMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        shutil.rmtree("work", ignore_errors=True)
        self.directory = Path(shutil.copytree("out", "work"))
        self.editors = [editing.ResultEditor(self.directory, defer_files=True) for _ in range(2)]
        self.undo_stack = []

    @property
    def result(self):
        return self.editors[0].get_snapshot().result

    def select_node(self, index):
        node_ids = sorted(taxonomy.count_visible_nodes(self.result))
        return node_ids[index % len(node_ids)]

    def select_keys(self, index):
        return self.result.units["key"].iloc[index % 7 : index % 7 + 2].tolist()

    def execute(self, client, edit, check_revert, named_nodes=(), named_keys=()):
        """Apply an edit, and check that it equals its preview and changes only what it names."""
        editor, before = self.editors[client], self.result
        try:
            preview = editor.preview(edit)
        except InputError:
            return
        if not (entry := editor.execute(edit)):
            assert describe_result(preview.after) == describe_result(before)
            return
        after = self.result
        self.undo_stack.append(before)
        assert describe_result(after) == describe_result(preview.after)
        removed_keys = get_decisions(before).index.difference(get_decisions(after).index)
        if isinstance(edit, editing.RevertEdit):
            assert set(removed_keys) <= set(before.journal.get_units(edit.version)["key"])
        else:
            assert set(removed_keys) <= set(named_keys if isinstance(edit, editing.ClearDecisions) else ())
            self.check_locality(before, after, named_nodes, named_keys)
        if check_revert:
            editor.execute(editing.RevertEdit(entry.version))
            self.undo_stack.append(after)
            assert describe_result(self.result) == describe_result(before)
            assert get_decisions(self.result).equals(get_decisions(before))

    def check_locality(self, before, after, named_nodes, named_keys):
        is_named = before.units["key"].isin(named_keys)
        for node_id in named_nodes:
            is_named |= before.tree.is_within(before.units["node"], node_id)
        paths = [result.units["node"][~is_named].map(result.tree.get_path).tolist() for result in (before, after)]
        assert paths[0] == paths[1]
        for node in before.tree.get_live_nodes():
            if node.id in after.tree.nodes and not set(before.tree.get_path(node.id)) & set(named_nodes):
                assert after.tree[node.id].state == node.state

    @rule(client=CLIENTS, index=INDICES, name=NAMES, check_revert=st.booleans())
    def rename_node(self, client, index, name, check_revert):
        node_id = self.select_node(index)
        self.execute(client, editing.RenameNode(node_id, name), check_revert, [node_id])

    @rule(client=CLIENTS, first=INDICES, second=INDICES, check_revert=st.booleans())
    def merge_nodes(self, client, first, second, check_revert):
        node_ids = [self.select_node(first), self.select_node(second)]
        self.execute(client, editing.MergeNodes(node_ids), check_revert, node_ids)

    @rule(client=CLIENTS, index=INDICES, destination=st.none() | INDICES, check_revert=st.booleans())
    def move_node(self, client, index, destination, check_revert):
        node_id, parent = self.select_node(index), "/" if destination is None else self.select_node(destination)
        self.execute(client, editing.MoveIntoNode(parent, nodes=[node_id]), check_revert, [node_id])

    @rule(client=CLIENTS, index=INDICES, unit=INDICES, name=st.none() | NAMES, check_revert=st.booleans())
    def move_units(self, client, index, unit, name, check_revert):
        node_id, keys = self.select_node(index), self.select_keys(unit)
        edit = editing.LabelUnits(editing.NewNode(name, node_id) if name else node_id, unit_keys=keys)
        self.execute(client, edit, check_revert, named_keys=keys)

    @rule(client=CLIENTS, unit=INDICES, check_revert=st.booleans())
    def clear_decisions(self, client, unit, check_revert):
        keys = self.select_keys(unit)
        self.execute(client, editing.ClearDecisions(keys), check_revert, named_keys=keys)

    @rule(client=CLIENTS, index=INDICES, check_revert=st.booleans())
    def split_node(self, client, index, check_revert):
        node_id = self.select_node(index)
        self.execute(client, editing.SplitNode(node_id), check_revert, [node_id])

    @rule(client=CLIENTS, check_revert=st.booleans())
    def delete_smallest_node(self, client, check_revert):
        node_id = taxonomy.count_visible_nodes(self.result).most_common()[-1][0]
        self.execute(client, editing.DeleteNode(node_id), check_revert, [node_id])

    @precondition(lambda self: self.result.journal.entries)
    @rule(client=CLIENTS, index=INDICES, check_revert=st.booleans())
    def revert_entry(self, client, index, check_revert):
        entries = self.result.journal.entries
        self.execute(client, editing.RevertEdit(entries[index % len(entries)].version), check_revert)

    @rule(start=st.sampled_from([0, 3, 20]))
    def run_catalog(self, start):
        before = self.result
        pd.read_csv("catalog.csv")[start:].to_csv("input.csv", index=False)
        if not run_catalog(RunSettings(inputs=["input.csv"], out=self.directory, accept=True)).is_unchanged:
            self.undo_stack.append(before)
        assert get_decisions(self.result).sort_index().equals(get_decisions(before).sort_index())

    @precondition(lambda self: self.undo_stack)
    @rule(client=CLIENTS)
    def undo(self, client):
        with suppress(InputError):  # past the kept runs
            self.editors[client].undo()
            assert describe_result(self.result) == describe_result(self.undo_stack.pop())

    @invariant()
    def check_result(self):
        result, stored = self.result, Snapshot.read(ResultStore(self.directory)).result
        assert describe_result(stored) == describe_result(result)
        tree, units = result.tree, result.get_known_units().query("decided_node >= 0")
        assert tree.is_within(units["node"], units["decided_node"]).all()
        names = Counter((tree.resolve(node.parent), normalize_name(node.name)) for node in tree.get_live_nodes())
        assert max(names.values()) == 1


def test_edits_are_local_revertible_and_keep_decisions(runner):
    machine_settings = settings(
        max_examples=EXAMPLE_COUNT,
        stateful_step_count=15,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(EditMachine, settings=machine_settings)
