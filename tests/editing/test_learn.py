"""Active learning: answers, the `learn` command, and the confidence that they calibrate."""

import pandas as pd
import pytest

from tests.editing.helpers import apply_sheet, read_decisions
from tests.flows.taxonomy_helpers import SUBJECT_NAMES, compute_name_accuracy, run_with_taxonomy


def read_questions(cli_runner, question_count):
    """Return the first questions, and the true subject of each."""
    questions = cli_runner.read_table("out/questions.csv")[:question_count]
    return questions, questions["id"].map(cli_runner.sample.set_index("id")["subject"])


def answer_questions(cli_runner, question_count):
    questions, truth = read_questions(cli_runner, question_count)
    return apply_sheet(cli_runner, questions.assign(answer=truth.mask(truth == questions["cluster_name"], "Yes")))


def test_answers_improve_accuracy_and_calibrate_confidence(cli_runner):
    run_with_taxonomy(cli_runner, SUBJECT_NAMES, catalog=cli_runner.sample.drop(columns="description"))
    initial_accuracy = compute_name_accuracy(cli_runner.read_units())
    assert "confirmed" in answer_questions(cli_runner, 20)
    assert cli_runner.read_summary()["estimate"] is None
    for _ in range(2):
        decisions = read_decisions(cli_runner)
        assert "units moved" in cli_runner.invoke("learn", "out").splitlines()[0]
        assert read_decisions(cli_runner) == decisions
        assert set(cli_runner.read_table("out/questions.csv")["id"]).isdisjoint(decisions)
        output = answer_questions(cli_runner, 25)
    assert "of the unchecked units are in the right subject" in output

    cli_runner.invoke("learn", "out")
    undecided = cli_runner.read_units().drop(list(read_decisions(cli_runner)))
    accuracy, estimate = compute_name_accuracy(undecided), cli_runner.read_summary()["estimate"]
    assert accuracy > initial_accuracy + 0.03
    assert estimate["low"] <= accuracy <= estimate["high"]
    assert pd.to_numeric(undecided["confidence"]).mean() == pytest.approx(estimate["accuracy"], abs=0.02)


def test_correcting_only_errors_gives_no_estimate(cli_runner):
    run_with_taxonomy(cli_runner, SUBJECT_NAMES[:3], "--closed")
    errors = cli_runner.read_units().query("cluster_name != subject")
    apply_sheet(cli_runner, errors["subject"].rename("cluster_name").reset_index())
    assert cli_runner.read_summary()["estimate"] is None


def test_learn_moves_only_units_similar_to_decided_units(cli_runner):
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 5)
    assert "0 units moved" in cli_runner.invoke("learn", "out")
    before = cli_runner.read_units()
    majority_clusters = before.groupby("subject")["cluster"].agg(lambda ids: ids.mode()[0])
    conflated_subject = majority_clusters[majority_clusters.duplicated(keep=False)].index[0]
    member_ids = before.index[before["subject"] == conflated_subject]
    cli_runner.invoke("move", "out", "Separated", "--new", *member_ids[:8])
    cli_runner.invoke("learn", "out")
    is_moved = cli_runner.read_units()["cluster_name"] == "Separated"
    assert is_moved[member_ids[8:]].mean() > 0.5
    assert is_moved.drop(member_ids).mean() < 0.05


def test_answers_with_new_names_replace_generated_subjects(cli_runner):
    cli_runner.run_catalog(cli_runner.sample, "--clusters", 7)
    questions, truth = read_questions(cli_runner, 70)
    apply_sheet(cli_runner, questions.assign(answer="My " + truth))
    cli_runner.invoke("learn", "out")
    units = cli_runner.read_units()
    assert (units["cluster_name"] == "My " + units["subject"]).mean() > 0.9


def test_outliers_have_lowest_confidence(cli_runner):
    outliers = ["Replacing a bicycle chain", "Knitting a wool scarf", "Medieval castle sieges", "Training your puppy"]
    cli_runner.run_catalog(pd.DataFrame({"title": [*cli_runner.three_subjects["title"], *outliers]}), "--clusters", 3)
    confidence = pd.to_numeric(cli_runner.read_units()["confidence"])
    assert confidence[-len(outliers) :].max() < 0.4 < confidence.median()


OFF_TOPIC_UNITS = pd.DataFrame(
    [
        ("x1", "My cat sleeping on the sofa", "Funny home video of my cat"),
        ("x2", "Wedding of Anna and Tom", "Our big day with family and friends"),
        ("x3", "Champions League highlights", "All the goals from Tuesday night"),
        ("x4", "Test upload please ignore", ""),
    ],
    columns=["id", "title", "description"],
)


def read_node_ids(cli_runner):
    return [list(cli_runner.read_table(f"out/{name}s.csv")[name]) for name in ("cluster", "topic")]


def confirm_first_unit(cli_runner):
    units = cli_runner.read_units()
    cli_runner.invoke("move", "out", units["cluster"].iloc[0], units.index[0])


def test_learn_keeps_off_topic_units_unassigned(cli_runner):
    cli_runner.run_catalog(cli_runner.sample)
    cli_runner.run_catalog(pd.concat([cli_runner.sample, OFF_TOPIC_UNITS]))
    before = cli_runner.read_units()
    cli_runner.invoke("learn", "out")
    assert cli_runner.read_units().equals(before)
    confirm_first_unit(cli_runner)
    cli_runner.invoke("learn", "out")
    assert set(cli_runner.read_units()["note"][OFF_TOPIC_UNITS["id"]]) == {"fits no subject"}


def test_learn_neither_creates_nor_fills_nodes(cli_runner):
    cli_runner.run_catalog(cli_runner.sample)
    cli_runner.invoke("move", "out", "Photography > Lenses", "--new")
    cli_runner.invoke("move", "out", "Baking bread", "--new")
    confirm_first_unit(cli_runner)
    before, node_ids = cli_runner.read_units(), read_node_ids(cli_runner)
    cli_runner.invoke("learn", "out")
    assert read_node_ids(cli_runner) == node_ids
    assert cli_runner.read_units()[["cluster", "topic"]].equals(before[["cluster", "topic"]])


def test_topic_merged_into_subject_outlasts_learn_and_refits(cli_runner):
    cli_runner.run_catalog(cli_runner.sample)
    member_ids = cli_runner.read_units().query("topic_name == 'Baking'").index
    cli_runner.invoke("merge", "out", "Photography", "Baking")
    confirm_first_unit(cli_runner)
    for command in (("learn", "out"), *2 * [("run", "catalog.csv", "--out", "out", "--refit")]):
        cli_runner.invoke(*command)
        units = cli_runner.read_units()
        assert set(units["cluster_name"][member_ids]) == {"Photography"}
        assert "Baking" not in set(units["topic_name"][member_ids])


def test_answering_only_errors_keeps_accuracy(cli_runner, data):
    cli_runner.run_catalog(cli_runner.read_table(data / "suite/khan_mixed_5.csv")[:700], "--clusters", 5)
    before = cli_runner.read_units()
    subjects = before.groupby("cluster_name")["subject"].agg(lambda names: names.mode()[0])
    is_correct = before["cluster_name"].map(subjects) == before["subject"]
    answers = before["subject"][~is_correct].map(dict(zip(subjects, subjects.index, strict=True))).dropna()
    apply_sheet(cli_runner, answers[:3].rename("answer").reset_index())
    cli_runner.invoke("learn", "out")
    assert (cli_runner.read_units()["cluster_name"].map(subjects) == before["subject"]).mean() >= is_correct.mean()
