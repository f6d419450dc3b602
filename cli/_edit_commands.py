"""The commands that edit a result."""

from pathlib import Path

import click

from .. import corpora, editing, taxonomy
from ..flows import Outcome, build_outcome
from ._options import ID_CONTEXT_SETTINGS, PATH, directory_argument, dry_run_option, encoding_option

group = click.Group()
accept_option = click.option("--accept", is_flag=True, help="Publish changes that would be held for being too many.")


@group.command("rename")
@directory_argument
@click.argument("node")
@click.argument("name")
@click.option("--slug", metavar="TEXT", help="Change the slug too. By default it stays, so that links keep working.")
def rename_node(directory: Path, node: str, name: str, slug: str | None) -> Outcome:
    """Give a subject or a topic a name that later runs keep.

    NODE is an id, a unique name, or a path such as "Maths > Algebra".
    """
    return _run_edit(directory, editing.RenameNode(node, name, slug))


@group.command("merge")
@directory_argument
@click.argument("nodes", metavar="NODE NODE...", nargs=-1, required=True)
def merge_nodes(directory: Path, nodes: tuple[str, ...]) -> Outcome:
    """Merge subjects or topics into the first one, which keeps its name."""
    return _run_edit(directory, editing.MergeNodes(nodes))


@group.command("move", context_settings=ID_CONTEXT_SETTINGS)
@directory_argument
@click.argument("node")
@click.argument("unit_ids", metavar="UNIT_ID...", nargs=-1)
@click.option("--new", is_flag=True, help='Create NODE first: a subject, or a topic such as "Maths > Vectors".')
@click.option("--course", "courses", metavar="NAME", multiple=True, help="Move all units of a course; repeatable.")
@click.option("--node", "nodes", metavar="NODE", multiple=True, help="Move a subject or topic; repeatable.")
def move_into_node(
    directory: Path, node: str, unit_ids: tuple[str, ...], new: bool, courses: tuple[str, ...], nodes: tuple[str, ...]
) -> Outcome:
    """Move units, courses or nodes into NODE. Later runs keep them there.

    To turn a topic into a subject, move it to the top:

    \b
      microclust move subjects / --node "Maths > Statistics"
    """
    target = editing.NewNode.from_path(node) if new else node
    return _run_edit(directory, editing.MoveIntoNode(target, unit_ids, courses, nodes))


@group.command("split")
@directory_argument
@click.argument("node")
@click.argument("extra_names", metavar="", nargs=-1)
@click.option("--into", metavar="N | NAME...", multiple=True, help="Number of parts, or their names. Default: 2.")
def split_node(directory: Path, node: str, into: tuple[str, ...], extra_names: tuple[str, ...]) -> Outcome:
    """Split a subject or a topic into several."""
    names = [*into, *extra_names] or ["2"]
    parts = int(names[0]) if len(names) == 1 and names[0].isdecimal() else names
    return _run_edit(directory, editing.SplitNode(node, parts))


@group.command("delete")
@directory_argument
@click.argument("node")
def delete_node(directory: Path, node: str) -> Outcome:
    """Delete a subject or a topic that has no units."""
    return _run_edit(directory, editing.DeleteNode(node))


@group.command("slugs")
@directory_argument
def regenerate_slugs(directory: Path) -> Outcome:
    """Regenerate all slugs from the current names. The old slugs stay as redirects."""
    return _run_edit(directory, editing.RegenerateSlugs())


@group.command("apply")
@directory_argument
@click.argument("file", type=PATH)
@encoding_option
@dry_run_option
@accept_option
def apply_spreadsheet(directory: Path, file: Path, encoding: str | None, dry_run: bool, accept: bool) -> Outcome:
    """Import corrections and answers from a spreadsheet.

    FILE is an edited copy of units.csv, questions.csv, clusters.csv or topics.csv, whole or in part, or any table with
    the columns id and cluster_name. Only the changed cells count.
    """
    table = corpora.read_table(file, editing.SHEET_COLUMNS, encoding)
    outcome = _run_edit(directory, editing.ApplySpreadsheet(table), dry_run, accept)
    outcome.notes += table.attrs["notes"]
    return outcome


@group.command("learn")
@directory_argument
@dry_run_option
@accept_option
def learn_from_decisions(directory: Path, dry_run: bool, accept: bool) -> Outcome:
    """Retrain on all your decisions, reassign the undecided units, and write new questions."""
    return _run_edit(directory, editing.LearnFromDecisions(), dry_run, accept)


@group.command("undo")
@directory_argument
def undo_last_step(directory: Path) -> Outcome:
    """Revert the last run or edit."""
    editor = editing.ResultEditor(directory)
    undone = editor.undo().summary
    restored = build_outcome(editor.get_snapshot().summary | {"notes": [], "changes": None})
    headline = f"Undid the {undone['command']} of {undone['time']}: {restored.headline}"
    return Outcome(headline, notes=restored.notes + editor.store.notes)


def _run_edit(directory: Path, edit: editing.Edit, dry_run: bool = False, accept: bool = False) -> Outcome:
    editor = editing.ResultEditor(directory)
    if dry_run:
        preview = editor.preview(edit)
        reasons = [] if accept else [f"The {edit.command} would be held. {reason}" for reason in preview.hold_reasons]
        notes, tables = preview.messages + preview.warnings + reasons, {"would change": preview.changes}
        return Outcome("Nothing was published. This is what would change:", tables, notes)
    with editor.store.lock():
        transaction = editor.preview(edit)
        if not editor.commit(transaction, accept=accept):
            editor.refresh_files()
    headline, *notes = transaction.messages or ["Nothing has changed."]
    if estimate := editor.get_snapshot().summary.get("estimate"):
        notes.append(str(taxonomy.AccuracyEstimate(**estimate)))
    return Outcome(headline, notes=notes + transaction.warnings + editor.store.notes)
