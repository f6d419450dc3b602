import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest

from microclust.common import InputError
from microclust.storage._store import MAX_STORED_TABLES, TABLE_FILE, ResultStore

FIRST_FILES = {"units.csv": "first", "model/a.json": "1", "old/changes.csv": "only in the first generation"}
SECOND_FILES = {"units.csv": "later", "model/a.json": "2", "model/deep/b.json": "new"}


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def publish_files(path, files):
    """Commit a generation whose working copy has the stored files."""
    store = ResultStore(path)
    with store.lock():
        store.commit({name: partial(Path.write_text, data=text) for name, text in files.items()}, dict)
    return store


def read_stored_files(store):
    return {name: path.read_text() for name, path in store.get_paths().items()}


def refresh_files(store):
    store.refresh_working_copy(store.get_revision(), dict)


def read_files(path):
    """Return the text of each file outside the state directory, by relative path."""
    names = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
    return {name.as_posix(): (path / name).read_text() for name in names if name.parts[0] != ".microclust"}


def test_working_copy_follows_current_generation(tmp_path):
    assert ResultStore(tmp_path).get_revision() == ""
    publish_files(tmp_path, FIRST_FILES)
    store = publish_files(tmp_path, SECOND_FILES)
    assert read_files(tmp_path) == read_stored_files(store) == SECOND_FILES
    assert not (tmp_path / "old").exists()
    with store.lock():
        store.commit(store.get_paths(store.read_manifests()[0]), dict, replaced_count=2)
    assert read_files(tmp_path) == read_stored_files(store) == FIRST_FILES
    assert len(store.read_manifests()) == len(list(tmp_path.glob(".microclust/generations/*"))) == 1
    assert store.notes == []


def test_only_the_latest_tables_are_kept(tmp_path):
    for number in range(12):
        store = publish_files(tmp_path, {TABLE_FILE: str(number)})
    stored = sorted(int(path.read_text()) for path in tmp_path.glob(".microclust/generations/*/*"))
    assert stored == list(range(12 - MAX_STORED_TABLES, 12))
    assert len(store.read_manifests()) == MAX_STORED_TABLES


def test_deferred_commit_updates_working_copy_on_refresh(tmp_path):
    store = publish_files(tmp_path, FIRST_FILES)
    outdated_revision = store.get_revision()
    with store.lock():
        store.commit(store.get_paths() | {"units.csv": partial(Path.write_text, data="deferred")}, None)
    store.refresh_working_copy(outdated_revision, dict)
    assert read_files(tmp_path) == FIRST_FILES
    refresh_files(store)
    assert read_files(tmp_path) == FIRST_FILES | {"units.csv": "deferred"}


def test_deleted_pointer_does_not_cause_deletion_of_generations(tmp_path):
    publish_files(tmp_path, FIRST_FILES)
    (tmp_path / ".microclust/pointer.json").unlink()
    with ResultStore(tmp_path).lock():
        pass
    assert len(list(tmp_path.glob(".microclust/generations/*/units.csv"))) == 1


def test_edited_file_is_backed_up_despite_same_size_and_mtime(tmp_path):
    publish_files(tmp_path, FIRST_FILES)
    before = (tmp_path / "units.csv").stat()
    write_files(tmp_path, {"units.csv": "FIRST", "old/changes.csv": "also user", "units.edited-1.csv": "earlier"})
    os.utime(tmp_path / "units.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    store = publish_files(tmp_path, SECOND_FILES)
    user_files = {
        "units.edited-1.csv": "earlier",
        "units.edited-2.csv": "FIRST",
        "old/changes.edited-1.csv": "also user",
    }
    assert read_files(tmp_path) == SECOND_FILES | user_files
    assert len(store.notes) == 2
    assert "units.edited-2.csv" in store.notes[1]


def test_refresh_restores_deleted_files_and_keeps_edited_files(tmp_path):
    store = publish_files(tmp_path, FIRST_FILES)
    shutil.rmtree(tmp_path / "model")
    write_files(tmp_path, {"units.csv": "labelled"})
    refresh_files(store)
    assert read_files(tmp_path) == FIRST_FILES | {"units.csv": "labelled"}
    assert read_stored_files(store) == FIRST_FILES


def test_unrelated_files_are_kept(tmp_path):
    user_files = {"notes.txt": "a", "model/notes.txt": "b", "old/notes.txt": "c"}
    write_files(tmp_path, user_files)
    publish_files(tmp_path, FIRST_FILES)
    publish_files(tmp_path, SECOND_FILES)
    assert read_files(tmp_path) == SECOND_FILES | user_files


@pytest.mark.parametrize("name", ["units.csv", "model", "units.csv/inside"])
def test_conflicting_path_is_rejected(tmp_path, name):
    write_files(tmp_path, {name: "user"})
    with pytest.raises(InputError, match="would be replaced"):
        publish_files(tmp_path, FIRST_FILES)
    assert read_files(tmp_path) == {name: "user"}
    assert len(list(tmp_path.iterdir())) == 1


def test_failed_first_run_leaves_no_files(tmp_path):
    store = ResultStore(tmp_path / "results" / "out")
    with pytest.raises(ZeroDivisionError), store.lock():
        store.commit({"units.csv": Path.touch}, lambda paths: paths | {"report.html": lambda path: 1 / 0})
    assert list(tmp_path.iterdir()) == []


def test_file_as_result_directory_is_rejected(tmp_path):
    write_files(tmp_path, {"out": "user"})
    with pytest.raises(InputError, match="Cannot write to"):
        publish_files(tmp_path / "out", FIRST_FILES)


def test_update_requires_lock(tmp_path):
    with pytest.raises(RuntimeError, match="lock"):
        publish_files(tmp_path, FIRST_FILES).commit({}, None)


def test_concurrent_lock_times_out(tmp_path):
    with ResultStore(tmp_path).lock():
        for _ in range(2):
            with pytest.raises(InputError, match="Another run"), ResultStore(tmp_path).lock(timeout=0.05):
                pass


def test_waiting_run_acquires_lock_after_first_run_aborts(tmp_path):
    thread = threading.Thread(target=publish_files, args=(tmp_path / "out", FIRST_FILES))
    with ResultStore(tmp_path / "out").lock():
        thread.start()
        thread.join(0.2)
        assert thread.is_alive()
    thread.join()
    assert read_files(tmp_path / "out") == FIRST_FILES


def test_store_works_after_zip_round_trip(tmp_path):
    publish_files(tmp_path / "a", FIRST_FILES)
    shutil.unpack_archive(shutil.make_archive(tmp_path / "a", "zip", tmp_path / "a"), tmp_path / "b")
    assert publish_files(tmp_path / "b", SECOND_FILES).notes == []
    assert read_files(tmp_path / "b") == SECOND_FILES


@pytest.mark.parametrize("pointer", ["", "[]", '{"kept": [7], "replaced": 0}', '{"format": 4}'])
def test_corrupt_pointer_is_reported_and_nothing_is_deleted(tmp_path, pointer):
    publish_files(tmp_path, FIRST_FILES)
    [generation] = tmp_path.glob(".microclust/generations/*")
    write_files(tmp_path, {".microclust/pointer.json": pointer})
    with pytest.raises(InputError, match="Cannot read"):
        publish_files(tmp_path, SECOND_FILES)
    assert read_files(tmp_path) == read_files(generation) == FIRST_FILES


def test_disk_full_at_any_write_leaves_complete_result(tmp_path, monkeypatch):
    results = []
    for write_limit in itertools.count():
        store, writes = publish_files(tmp_path / str(write_limit), FIRST_FILES), iter(range(write_limit))

        def fsync_until_full(descriptor, writes=writes):
            if next(writes, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync_until_full)
            try:
                publish_files(store.path, SECOND_FILES)
                break
            except InputError as error:
                assert "No space left" in str(error)
        refresh_files(store)
        results.append(read_files(store.path))
        assert results[-1] == read_stored_files(store)
        assert publish_files(store.path, SECOND_FILES).notes == []
    assert results[0] == FIRST_FILES
    assert all(result in (FIRST_FILES, SECOND_FILES) for result in results)


#: For each input line "PATH N", fork a child that commits and gets SIGKILL before its Nth file operation.
KILL_SCRIPT = f"""
import itertools, os, signal, sys
from functools import partial
from pathlib import Path
from microclust.storage import ResultStore

for line in sys.stdin:
    path, kill_index = line.rsplit(maxsplit=1)
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        continue
    operations = itertools.count()
    def kill_at_index(event, args):
        if event in ("open", "os.rename", "os.remove", "os.mkdir", "os.rmdir") and next(operations) == int(kill_index):
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(kill_at_index)
    store = ResultStore(path)
    with store.lock():
        if sys.argv[1] == "undo":
            store.commit(store.get_paths(store.read_manifests()[0]), dict, replaced_count=2)
        else:
            files = {SECOND_FILES!r}
            store.commit({{name: partial(Path.write_text, data=files[name]) for name in files}}, dict)
    os._exit(0)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs os.fork")
@pytest.mark.parametrize(
    ("action", "history"), [("publish", []), ("publish", [FIRST_FILES]), ("undo", [SECOND_FILES, FIRST_FILES])]
)
def test_kill_at_any_file_operation_leaves_complete_result(tmp_path, action, history):
    initial_directory = tmp_path / "initial_directory"
    write_files(initial_directory, {"notes.txt": "user"})
    for files in history:
        publish_files(initial_directory, files)
    before = history[-1] if history else {}
    if history:
        write_files(initial_directory, {"model/a.json": "edited"})
    user_files = {"notes.txt": "user"} | ({"model/a.edited-1.json": "edited"} if history else {})
    results = []
    command = [sys.executable, "-c", KILL_SCRIPT, action]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for kill_index in itertools.count():
            store = ResultStore(shutil.copytree(initial_directory, tmp_path / str(kill_index)))
            print(store.path, kill_index, file=process.stdin, flush=True)
            if (status := int(process.stdout.readline())) == 0:
                break
            assert status == -signal.SIGKILL
            results.append(read_stored_files(store))
            assert results[-1] in (before, SECOND_FILES)
            if results[-1] == SECOND_FILES:
                refresh_files(store)
                assert read_files(store.path) == SECOND_FILES | user_files
            else:
                assert read_files(store.path) == read_files(initial_directory)
            publish_files(store.path, FIRST_FILES)
            assert read_files(store.path) == FIRST_FILES | user_files
    assert len(results) >= 20
    assert (results[0], results[-1]) == (before, SECOND_FILES)
