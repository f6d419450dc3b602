import pytest

from microclust.common import InputError
from microclust.editing import RenameNode, ResultEditor
from microclust.storage import ResultStore, Snapshot


def test_snapshot_reads_generation_instead_of_working_copy(store):
    for name in ("units.parquet", "run.json", "model/model.json"):
        (store.path / name).write_text("edited")
    snapshot = Snapshot.read(store)
    assert snapshot.summary["units"] == len(snapshot.result.units) == 41
    assert snapshot.texts["id"].tolist() == snapshot.table["id"].tolist() == snapshot.result.units["id"].tolist()


def test_empty_directory_is_rejected(tmp_path):
    with pytest.raises(InputError, match="contains no result"):
        Snapshot.read(ResultStore(tmp_path))


def test_snapshot_stays_readable_after_an_edit_and_shares_its_catalog(store):
    before = Snapshot.read(store)
    ResultEditor(store.path).execute(RenameNode(0, "Mine"))
    assert len(before.table) == 41
    assert Snapshot.read(store).reuse_catalog(before).table is before.table


def test_rename_stores_no_table(store):
    before = store.get_paths()
    ResultEditor(store.path).execute(RenameNode(0, "Mine"))
    written = {name for name, path in store.get_paths().items() if path != before.get(name)}
    assert written == {"model/model.json", "run.json", "changes.csv"}


def test_deferred_files_equal_those_of_a_command(store):
    editor, names = ResultEditor(store.path, defer_files=True), ("units.csv", "clusters.csv", "duplicates.csv")
    editor.execute(RenameNode(0, "Mine"))
    assert "Mine" not in (store.path / "units.csv").read_text("utf-8")
    editor.refresh_files()
    refreshed = [(store.path / name).read_bytes() for name in names]
    ResultEditor(store.path).execute(RenameNode(1, "Other"))
    ResultEditor(store.path).undo()
    assert [(store.path / name).read_bytes() for name in names] == refreshed
    assert b"Mine" in refreshed[0]
