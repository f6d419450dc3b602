"""The text of a run's report, checked without a browser."""

import html
import re
from dataclasses import replace

import numpy as np

from microclust.taxonomy import NO_NODE, Status, compute_changes


def read_section(path, name):
    return re.search(rf'<section id="{name}".*?</section>', path.read_text("utf-8"), re.DOTALL)[0]


def extract_text(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def read_assessment(path):
    return extract_text(re.search(r'<p class="lead">.*?</p>', path.read_text("utf-8"), re.DOTALL)[0])


def test_report_is_deterministic_and_does_not_modify_result(make_result, write_report):
    result = make_result()
    assert write_report(result).read_bytes() == write_report(result).read_bytes()
    assert result.units.equals(make_result().units)


def test_subjects_are_sorted_by_size_with_terms_topics_and_typical_units(make_result, write_report):
    result = make_result()
    result.units.loc[[0, 4], "node"] = 8
    result.units.loc[6, ["confidence", "title"]] = [1, "Most confident"]
    text = extract_text(read_section(write_report(result), "subjects"))
    assert re.findall(r"Subject (\d) (\d+) term\1", text) == [("2", "32"), ("1", "30"), ("3", "30"), ("0", "28")]
    assert "Topic 5 15 Most confident" in text
    result.units.loc[1, "node"] = 1
    assert "In no topic 1 Lesson 1" in extract_text(read_section(write_report(result), "subjects"))


def test_assessment_reflects_clarity_size_and_accuracy(make_result, write_report):
    assert "first draft" in read_assessment(write_report(make_result()))
    assert "before you rely" in read_assessment(write_report(make_result(clarity=0.3)))
    assert "fewer than 30 distinct texts" in read_assessment(write_report(make_result(16)))
    assert "no clustering to evaluate" in read_assessment(write_report(make_result(subject_count=1, clarity=0)))
    result = make_result()
    result.units["truth"] = result.get_assignments()["cluster"].map("bbcd".__getitem__)
    path = write_report(result)
    assert "75% of the units" in read_assessment(path)
    assert "b 30 30 c 30 d 30" in extract_text(read_section(path, "method"))
    result.units["truth"] = (result.units.index // 4).astype(str)
    assert "Do not rely" in read_assessment(write_report(result))


def test_each_kind_of_case_is_counted(make_result, write_report):
    result = make_result()
    units = result.units
    units.loc[5, "confidence"] = 0.2
    units.loc[7, ["node", "second_subject", "confidence", "status"]] = [NO_NODE, NO_NODE, np.nan, Status.NO_TEXT]
    units.loc[8, ["node", "second_subject", "confidence", "status"]] = [NO_NODE, 3, np.nan, Status.NO_FIT]
    units.loc[104, "text_hash"] = units.loc[100, "text_hash"]
    units.loc[[50, 54, 58, 59], "course"] = "Tides"
    units.loc[[60, 64, 68, 61, 72, 76, 63], "course"] = (
        "Not split"  # of its units in other subjects, 61 is confident and 63 is decided
    )
    units.loc[[59, 63], ["second_subject", "confidence"]] = [[2, 0.6], [0, 0.6]]
    units.loc[63, "decided_node"] = 3
    units.loc[(units.index % 4 == 0) & (units.index > 70), "confidence"] = 0.6
    path = write_report(result)
    text = extract_text(read_section(path, "attention"))
    for expected in ("certain units 1", "left out 2", "No text: 1 unit", "duplicates 1", "courses 1", "merged 1"):
        assert expected in text


def test_absolute_paths_are_reduced_to_file_names(make_result, write_report, tmp_path):
    notes = ["Skipped 2 empty rows in /home/ann/Secret plans/a.csv.", r"Read 'A / B' of C:\Users\ann\b.xlsx."]
    path = write_report(make_result(), notes=notes)
    assert str(tmp_path) not in path.read_text("utf-8")
    assert "rows in a.csv. Read 'A / B' of b.xlsx." in extract_text(read_section(path, "attention"))


def test_changes_are_listed_by_kind(make_result, write_report):
    before = make_result()
    assert 'id="changes"' not in write_report(before).read_text("utf-8")
    assert "Nothing has changed" in read_section(write_report(before, compute_changes(before, before)), "changes")
    after = make_result()
    after.tree[1].user_name = "Tides"
    after.units.loc[0, "node"] = 2
    after = replace(after, units=after.units.head(119))
    text = extract_text(read_section(write_report(after, compute_changes(before, after)), "changes"))
    assert "Subject renamed 1 Subject 1 → Tides" in text
    assert "Moved units 1 Lesson 0 u0 Subject 0 → Subject 2" in text
    assert "Removed units 1 Lesson 119" in text


def test_large_catalog_is_sampled_to_stay_under_3_mb(make_result, write_report):
    result = make_result(30_000, 500, 2)
    noise = np.random.default_rng(0).integers(0x4E00, 0x9FFF, (30_000, 200), np.uint32).view("U200").ravel()
    result.units["title"], result.units["confidence"] = noise, np.float32(0.6)
    path = write_report(result)
    assert path.stat().st_size < 3_000_000
    assert re.search(r"a sample: [\d,]+ of the 30,000 units", extract_text(read_section(path, "map")))


def test_nodes_below_topics_are_listed(make_result, write_report):
    result = make_result()
    node = result.tree.add_node(parent=4, user_name="Vectors")
    result.units.loc[[0, 8], "node"] = node.id
    assert re.search(r"Topic 0 15 .* Vectors 2 ", extract_text(read_section(write_report(result), "subjects")))


def test_duplicates_without_a_subject_are_listed(make_result, write_report):
    result = make_result()
    result.units.loc[[0, 1], ["node", "status", "text_hash"]] = [NO_NODE, Status.NO_FIT, 1]
    text = extract_text(read_section(write_report(result), "attention"))
    assert "No subject : 2 Lesson 0 u0 Lesson 1 u1" in text
