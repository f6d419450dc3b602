"""How the entries of a new or changed taxonomy file are matched to nodes, and which changes are held."""

import json
from pathlib import Path

import pandas as pd
import pytest

EXIT_HELD = 3
NAMES = ["Cooking", "Python programming", "Statistics", "Personal finance", "Astronomy", "Photography", "Music theory"]
TEXT = "\n".join(NAMES) + "\n"


@pytest.fixture
def run_with_file(cli_runner):
    """Return a function that runs the sample with a taxonomy, given as text or as the columns of a table."""

    def run(text="", *options, exit_code=0, **columns):
        path = Path("subjects.csv" if columns else "subjects.txt")
        path.write_text(text or pd.DataFrame(columns).to_csv(index=False))
        return cli_runner.run_catalog(cli_runner.sample, "--taxonomy", path, *options, exit_code=exit_code)

    return run


def read_nodes():
    """Return the records of taxonomy.json by path, and check that paths and slugs are unique."""
    records = [(record["name"], record) for record in json.loads(Path("out/taxonomy.json").read_bytes())["subjects"]]
    for path, record in records:
        records.extend((f"{path} > {child['name']}", child) for child in record["children"])
    slugs = [link["slug"] for _, record in records for link in (record, *record["merged"])]
    assert len(dict(records)) == len(records)
    assert len(set(slugs)) == len(slugs)
    return dict(records)


def read_links(field):
    """Return the ids or slugs that lead to a node, directly or through a redirect."""
    return {link[field] for record in read_nodes().values() for link in (record, *record["merged"])}


def test_damaged_file_is_held(run_with_file):
    run_with_file(TEXT)
    for text, message in [
        ("asdf\nqwer\nzxcv\n", "no longer lists Cooking"),
        ("<html>\n<head><title>502 Bad Gateway</title></head>\n<body>\n", "no longer lists Cooking"),
        ("\n  ".join(NAMES), "Cooking would absorb 247"),
        (TEXT[:-8], "ends with 'Music' instead of 'Music theory'"),
        ("\n".join(NAMES[:4]), "no longer lists Astronomy, Photography, Music theory"),
        (TEXT.replace("Astronomy", "Knitting"), "no longer lists Astronomy"),
    ]:
        assert message in run_with_file(text, exit_code=EXIT_HELD)
    assert "no longer lists" in run_with_file("\n".join(NAMES[:4]), "--refit", exit_code=EXIT_HELD)


def test_renumbered_codes_follow_names(cli_runner, run_with_file):
    run_with_file(code=range(1, 8), name=NAMES)
    before = cli_runner.read_units()
    names = sorted(["Food", *NAMES[1:]])
    assert "Changes: 1 subject renamed." in run_with_file(code=range(1, 8), name=names)
    after = cli_runner.read_units()
    assert after["cluster"].equals(before["cluster"])
    assert after["cluster_name"].equals(before["cluster_name"].replace("Cooking", "Food"))
    assert (after["cluster_code"] == after["cluster_name"].map(lambda name: str(names.index(name) + 1))).all()
    assert "7 of the 7 names" in run_with_file(code=range(1, 8), name=list("ABCDEFG"), exit_code=EXIT_HELD)


def test_renamed_entries_keep_ids_slugs_and_units(cli_runner, run_with_file):
    run_with_file(TEXT)
    before = cli_runner.read_units()
    cli_runner.invoke("rename", "out", "Astronomy", "Space")
    text = TEXT.replace("Photography", "Photografy").replace("Astronomy", "Space").replace("Cooking", "Food")
    assert "Changes: 2 subjects renamed." in run_with_file(text)
    assert cli_runner.read_units()["cluster"].equals(before["cluster"])
    assert [read_nodes()[name]["slug"] for name in ("Photografy", "Space")] == ["photography", "astronomy"]


def test_first_taxonomy_keeps_or_redirects_all_links(cli_runner, run_with_file):
    cli_runner.run_catalog(cli_runner.sample)
    ids, slugs, subject = read_links("id"), read_links("slug"), read_nodes()["Probability and statistics"]
    run_with_file(TEXT)
    assert [read_nodes()["Statistics"][field] for field in ("id", "slug")] == [subject["id"], "statistics"]
    assert ids <= read_links("id")
    assert slugs <= read_links("slug")


def test_first_taxonomy_takes_over_edited_subjects(cli_runner, run_with_file):
    cli_runner.run_catalog(cli_runner.sample)
    cli_runner.invoke("rename", "out", "Cooking", "Food")
    cli_runner.invoke("merge", "out", "Photography", "Music theory")
    cli_runner.invoke("move", "out", "Food", "v0001")
    ids, parents = read_links("id"), ["Life skills", "Technology", "Science", "Life skills", "Science", "Arts", "Arts"]
    run_with_file(name=NAMES, parent=parents)
    nodes = read_nodes()
    assert set(nodes) == {*parents, *map("{} > {}".format, parents, NAMES, strict=True)}
    assert min(record["units"] for record in nodes.values()) > 25
    assert cli_runner.read_units()["topic_name"]["v0001"] == "Cooking"
    assert ids <= read_links("id")


def test_removed_entry_redirects_and_returns_with_its_id(run_with_file):
    run_with_file(TEXT, "--closed")
    before = read_nodes()["Photography"]
    run_with_file(TEXT.replace("Photography\n", ""), "--accept")
    assert "Photography" not in read_nodes()
    assert "photography" in read_links("slug")
    run_with_file(TEXT)
    assert [read_nodes()["Photography"][field] for field in ("id", "slug")] == [before["id"], "photography"]
    assert read_nodes()["Photography"]["units"] > 30


def test_merge_into_generated_subject_adds_no_node(cli_runner, run_with_file):
    run_with_file("\n".join(NAMES[:4]))
    cli_runner.invoke("merge", "out", "Astronomy", "Statistics")
    paths = set(read_nodes())
    cli_runner.run_catalog(cli_runner.sample[:-1])
    assert set(read_nodes()) == paths


def test_file_may_follow_merge_and_rename(cli_runner, run_with_file):
    run_with_file(TEXT)
    cli_runner.invoke("merge", "out", "Astronomy", "Photography")
    cli_runner.invoke("rename", "out", "Astronomy", "Optics")
    before = read_nodes()["Optics"]
    run_with_file(TEXT.replace("Astronomy\nPhotography", "Optics"))
    assert [read_nodes()["Optics"][field] for field in ("id", "units")] == [before["id"], before["units"]]


def test_move_beside_node_of_same_name_restores_listed_name(cli_runner, run_with_file):
    run_with_file(TEXT.replace("Photography", "Arts > Photography"))
    cli_runner.invoke("rename", "out", "Music theory", "Photography")
    run_with_file(TEXT.replace("Photography\n", "Arts > Photography\nArts > "))
    assert min(read_nodes()[f"Arts > {name}"]["units"] for name in NAMES[-2:]) > 25


def test_edited_description_lasts_until_file_changes_it(cli_runner, run_with_file):
    descriptions = ["Recipes", *[""] * 6]
    run_with_file(name=NAMES, description=descriptions)
    cli_runner.read_table("out/clusters.csv").replace("Recipes", "Meals").to_csv("copy.csv", index=False)
    cli_runner.invoke("apply", "out", "copy.csv")
    run_with_file(name=NAMES[::-1], description=descriptions[::-1])
    assert read_nodes()["Cooking"]["description"] == "Meals"
    run_with_file(name=NAMES, description=["Dishes", *descriptions[1:]])
    assert read_nodes()["Cooking"]["description"] == "Dishes"
