"""The effects of single edits, their reverts, and requests from several clients."""

import json
from pathlib import Path

import pytest

from microclust.common import InputError, LockedError
from microclust.editing import (
    DeleteNode,
    MergeNodes,
    MoveIntoNode,
    NewNode,
    RenameNode,
    Request,
    ResultEditor,
    RevertEdit,
    SplitNode,
)
from microclust.storage import ResultStore
from microclust.taxonomy import build_node_table, build_unit_table


@pytest.fixture
def editor(runner):
    return ResultEditor(Path("out"), defer_files=True)


def get_names(editor):
    return set(build_node_table(editor.get_snapshot().result)["name"])


def read_subjects():
    return {subject["name"]: subject for subject in json.loads(Path("out/taxonomy.json").read_bytes())["subjects"]}


def test_merge_keeps_the_first_name_and_is_revertible_after_a_run(runner, editor):
    editor.execute(RenameNode("Photography", "Photos"))
    entry = editor.execute(MergeNodes(["Astronomy", "Photos"]))
    assert {"Astronomy", "Photos"} & get_names(editor) == {"Astronomy"}
    runner.run_catalog(runner.sample.drop(columns="subject")[:-1])
    editor.execute(RevertEdit(entry.version))
    assert {"Astronomy", "Photos"} <= get_names(editor)


def test_moved_subject_keeps_its_topics(runner):
    topics = runner.read_units().query("cluster_name == 'Cooking'")["topic_name"]
    runner.invoke("move", "out", "Astronomy", "--node", "Cooking")
    assert runner.read_units()["cluster_path"][topics.index].equals("Astronomy > Cooking > " + topics)


def test_split_leaves_an_empty_topic_elsewhere_empty(editor):
    editor.execute(MoveIntoNode(NewNode("Scales", "Music theory")))
    editor.execute(SplitNode("Astronomy"))
    assert build_node_table(editor.get_snapshot().result).set_index("name")["units"]["Scales"] == 0


@pytest.mark.parametrize(
    "edit", [SplitNode("Cooking"), SplitNode("Baking", ["Bread", "Cake"]), MoveIntoNode("Astronomy", nodes=["Baking"])]
)
def test_earlier_edit_is_reverted_under_a_later_one(editor, edit):
    columns = ["cluster", "topic", "topic_name"]
    before, names = build_unit_table(editor.get_snapshot().result), get_names(editor)
    entry = editor.execute(edit)
    editor.execute(RenameNode("Photography", "List<String>"))
    editor.execute(RevertEdit(entry.version))
    assert build_unit_table(editor.get_snapshot().result)[columns].equals(before[columns])
    assert get_names(editor) == names - {"Photography"} | {"List<String>"}


@pytest.mark.parametrize(
    ("edit", "later_edit"),
    [
        (RenameNode(0, "Food"), RenameNode(0, "Meals")),
        (RenameNode(0, "Food"), RenameNode(1, "Cooking")),
        (MoveIntoNode(0, ["v0001"]), MoveIntoNode(4, ["v0001"])),
        (MoveIntoNode(NewNode("New"), ["v0001"]), MoveIntoNode("New", ["v0002"])),
        (MoveIntoNode("/", nodes=["Baking"]), MoveIntoNode("Baking", nodes=["Cooking"])),
        (MergeNodes([4, 5]), SplitNode(4)),
    ],
)
def test_revert_is_refused_and_names_the_dependent_edit(editor, edit, later_edit):
    entry, later_entry = editor.execute(edit), editor.execute(later_edit)
    with pytest.raises(InputError, match=f"Revert the {later_edit.command} of version {later_entry.version}"):
        editor.execute(RevertEdit(entry.version))
    editor.execute(RevertEdit(later_entry.version))
    assert editor.execute(RevertEdit(entry.version))


def test_repeated_request_is_applied_once(editor):
    request = Request("request", "client", editor.get_snapshot().result.version)
    entry = editor.execute(MoveIntoNode(NewNode("New")), request)
    assert ResultEditor(Path("out")).execute(MoveIntoNode(NewNode("New")), request) == entry
    assert editor.get_snapshot().result.version == entry.version


def test_stale_request_conflicts_only_on_the_same_node_or_unit(editor):
    version = editor.get_snapshot().result.version
    editor.execute(RenameNode(0, "Food"), Request("1", "first", version))
    editor.execute(MoveIntoNode(0, ["v0001"]), Request("2", "first", version))
    for edit in (RenameNode(0, "Meals"), MoveIntoNode(4, ["v0001"])):
        with pytest.raises(InputError, match="conflicts with"):
            editor.execute(edit, Request("3", "second", version))
    assert editor.execute(MoveIntoNode(0, ["v0002"]), Request("4", "second", version))
    assert editor.execute(RenameNode(0, "Meals"), Request("5", "first", version))


def test_outdated_preview_and_locked_store_are_refused(editor):
    preview = editor.preview(MergeNodes([0, 1]))
    editor.execute(RenameNode(0, "Food"))
    with pytest.raises(InputError, match="since the preview"):
        editor.commit(preview)
    with ResultStore("out").lock(), pytest.raises(LockedError):
        editor.execute(RenameNode(0, "Meals"))


def test_unit_keys_are_not_reused_after_undo(runner, editor):
    catalog, keys = runner.sample.drop(columns="subject"), []
    for title in ("Baking rye bread", "Tuning a piano"):
        catalog.loc[300] = [title, title, "", ""]
        runner.run_catalog(catalog)
        keys.append(editor.get_snapshot().result.units["key"].iloc[-1])
        runner.invoke("undo", "out")
    assert keys[0] < keys[1]


def test_only_an_empty_node_is_deleted(runner, editor):
    assert "Move them" in runner.invoke("delete", "out", "Astronomy", exit_code=2)
    units = runner.read_units().query("cluster_name == 'Astronomy'")
    runner.invoke("move", "out", "Photography", *units.index)
    editor.execute(DeleteNode("Astronomy"))
    runner.sample.query("subject == 'Astronomy'")[["title"]].to_csv("new.csv", index=False)
    runner.invoke("assign", "new.csv", "--model", "out", "--out", "assigned.csv")
    assert "Astronomy" not in set(runner.read_table("assigned.csv")["cluster_name"])


def test_rename_keeps_the_slug_until_slugs_are_regenerated(runner):
    runner.invoke("rename", "out", "Cooking", "Food")
    assert [read_subjects()["Food"][key] for key in ("slug", "description")] == ["cooking", "Covers Food."]
    runner.invoke("slugs", "out")
    assert [read_subjects()["Food"][key] for key in ("slug", "merged")] == ["food", [{"id": 0, "slug": "cooking"}]]
    assert "Nothing has changed" in runner.invoke("slugs", "out")
    assert "in use" in runner.invoke("rename", "out", "Astronomy", "Sky", "--slug", "cooking", exit_code=2)


def test_new_node_keeps_angle_brackets_in_its_name(runner):
    runner.invoke("move", "out", "Python programming > List<String> basics", "--new", "v0001")
    assert runner.read_units()["topic_name"]["v0001"] == "List<String> basics"
