import numpy as np
import pandas as pd
import pytest

from microclust.clustering import FitDiagnostics, score_agreement
from microclust.reporting import write_run_report
from microclust.taxonomy import NO_NODE, Node, Result, Tree
from microclust.taxonomy._schema import ASSIGNMENT_DEFAULTS


def build_synthetic_result(unit_count=120, subject_count=4, topics_per_subject=2, clarity=0.8):
    """Unit i is in subject i % subject_count. Subjects 0 and 1 are similar, as are 2 and 3, and so on."""
    rng, rows = np.random.default_rng(0), np.arange(unit_count)
    subjects = node_ids = rows % subject_count
    if topics_per_subject:
        node_ids = subject_count + subjects * topics_per_subject + rows // subject_count % topics_per_subject
    columns = {
        "key": rows,
        "id": [f"u{row}" for row in rows],
        "text_hash": (rows + 1).astype(np.uint64),
        "text_length": 9,
        "title": [f"Lesson {row}" for row in rows],
        "node": node_ids,
        "confidence": np.float32(0.9),
        "second_subject": (subjects + 1) % subject_count if subject_count > 1 else NO_NODE,
        "words": "tide, moon",
    }
    units = pd.DataFrame(ASSIGNMENT_DEFAULTS | columns | dict.fromkeys(["link", "course", "truth", "opening"], ""))

    pair_centres, offsets = rng.normal(size=(2, subject_count, 16))
    vectors = pair_centres[subjects // 2] + 0.3 * offsets[subjects] + 0.1 * rng.normal(size=(unit_count, 16))
    sample = units[["text_hash"]].assign(language="english", near_duplicate_hash=np.uint64(0))
    sample = sample.join(pd.DataFrame(vectors).add_prefix("v")).head(20_000)

    nodes = [
        Node(index, generated_name=f"Subject {index}", terms=[f"term{index}"], language="english")
        for index in range(subject_count)
    ]
    nodes += [
        Node(subject_count + index, parent=index // topics_per_subject, generated_name=f"Topic {index}")
        for index in range(subject_count * topics_per_subject)
    ]
    diagnostics = FitDiagnostics(
        language="english",
        units=unit_count,
        vocabulary=50,
        key_terms={"tide": ["ebb", "flood"]},
        swarm={"best": [-0.5, -0.6], "mean": [-0.4, -0.5], "mutation": [0.7, 0.4]},
        scores={1: 0, 2: 0.8, 3: 0.9},
        clarity=clarity,
    )
    tree = Tree({node.id: node for node in nodes}, next_id=len(nodes))
    return Result(tree, units=units, sample=sample, diagnostics=[diagnostics])


@pytest.fixture
def make_result():
    return build_synthetic_result


@pytest.fixture
def write_report(tmp_path):
    def write_report(result, changes=None, notes=()):
        labelled = result.get_assignments().query("truth != ''")
        summary = {
            "command": "run",
            "inputs": ["videos.csv"],
            "time": "2026-03-01T10:00:00+00:00",
            "settings": {"selector": "abbpso", "fold": True},
            "versions": {"microclust": "1.0"},
            "notes": list(notes),
            "scores": score_agreement(labelled["truth"], labelled["cluster"]) if len(labelled) else {},
        }
        path, duplicate_sets = tmp_path / "report.html", result.units["text_hash"].duplicated(keep=False).to_numpy(int)
        write_run_report(path, result, summary, changes, duplicate_sets, sources=None)
        return path

    return write_report


@pytest.fixture
def open_report(browser):
    """Open a report in the browser. The test fails if the page logs an error, opens a dialog or sends a request."""
    page, errors, opened_urls = browser.new_page(), [], []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url in opened_urls or errors.append(request.url))

    def open_report(path):
        opened_urls.append(path.as_uri())
        page.goto(path.as_uri())
        if page.locator("#map").count():
            page.locator("#panel button").first.wait_for()
        return page

    yield open_report
    page.close()
    assert errors == []
