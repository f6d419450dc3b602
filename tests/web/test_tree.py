"""Editing nodes on the review page."""

import pytest
from playwright.sync_api import expect

from tests.web.review_page import MARKUP_TEXT, SUBJECT_NAMES


def list_topics(sizes, subject):
    return [path.removeprefix(f"{subject} > ") for path in sizes if path.startswith(f"{subject} > ")]


def revert_latest_edit(review):
    review.click_button("Decisions")
    edit_count = len(review.read_result().journal.entries)
    review.click_button("Revert")
    review.wait_until_saved()
    assert len(review.read_result().journal.entries) == edit_count + 1


def test_name_is_stored_and_displayed_as_typed(review):
    review.get_node("Cooking").get_by_text("Cooking").dblclick()
    review.submit_text(MARKUP_TEXT)
    review.wait_until_saved("List<String>")
    review.get_node("Astronomy").press("n")
    review.submit_text("List<String>")
    review.wait_until_saved("is new")
    assert {MARKUP_TEXT, "Astronomy > List<String>"} <= review.read_node_sizes().keys()
    review.page.reload()
    review.open_node(MARKUP_TEXT)
    assert review.page.locator("img").count() == 0


def test_merge_is_previewed_keeps_target_name_and_is_revertible(review):
    review.rename_node("Statistics", "Data")
    review.wait_until_saved()
    sizes = review.read_node_sizes()
    review.get_node("Data").drag_to(review.get_node("Astronomy"))
    review.click_button("Merge the two")
    merged_size = sizes["Data"] + sizes["Astronomy"]
    expect(review.page.locator("#preview-nodes")).to_contain_text(f"Astronomy{sizes['Astronomy']} → {merged_size}")
    assert review.read_node_sizes() == sizes
    review.click_button("Accept")
    review.wait_until_saved("part of Astronomy")
    assert review.read_node_sizes()["Astronomy"] == merged_size
    revert_latest_edit(review)
    assert review.read_node_sizes() == sizes


def test_split_equals_its_preview_leaves_empty_topic_empty_and_is_revertible(review):
    review.get_node("Photography").press("n")
    review.submit_text("Lenses")
    review.wait_until_saved("Lenses")
    sizes = review.read_node_sizes()
    review.get_node("Personal finance").press("s")
    review.submit_text("Taxes, Investing")
    review.page.locator("#preview-nodes .row").first.wait_for()
    preview_text = review.page.inner_text("#preview-nodes")
    review.click_button("Accept")
    review.wait_until_saved("is new")
    split_sizes = review.read_node_sizes()
    assert all(f"→ {split_sizes[name]}" in preview_text for name in ("Taxes", "Investing"))
    assert split_sizes["Photography > Lenses"] == 0
    revert_latest_edit(review)
    assert review.read_node_sizes() == sizes


def test_moved_topic_returns_when_reverted(review):
    sizes = review.read_node_sizes()
    topic = list_topics(sizes, "Cooking")[0]
    review.get_node("Cooking").press("ArrowRight")
    review.page.keyboard.press("ArrowDown")
    review.page.keyboard.press("m")
    review.submit_text("Astronomy")
    review.wait_until_saved()
    assert topic in list_topics(review.read_node_sizes(), "Astronomy")
    revert_latest_edit(review)
    assert review.read_node_sizes() == sizes


def test_moved_subject_keeps_its_topics(review):
    topics = list_topics(review.read_node_sizes(), "Cooking")
    review.get_node("Cooking").drag_to(review.get_node("Astronomy"))
    review.click_button("Move it there")
    review.wait_until_saved("a topic of Astronomy")
    assert len(topics) > 1
    assert list_topics(review.read_node_sizes(), "Astronomy > Cooking") == topics


def test_picker_matches_paths_and_typos_and_creates_only_on_request(review):
    topic = list_topics(review.read_node_sizes(), "Cooking")[-1]
    active_option = review.page.get_by_role("option", selected=True).locator("visible=true")
    review.get_node("Photography").press("m")
    expected_paths = {f"cooking > {topic}": f"Cooking › {topic}", "Astornomy": "Astronomy", "muisc": "Music theory"}
    for query, path in expected_paths.items():
        review.fill_input(query)
        expect(active_option).to_have_text(path)
    review.submit_text("Cooking > Visual arts")
    expect(active_option).to_have_count(0)
    review.page.keyboard.press("ArrowDown")
    review.page.keyboard.press("Enter")
    review.wait_until_saved()
    assert "Cooking > Visual arts > Photography" in review.read_node_sizes()


def test_cancelled_drag_is_forgotten(review):
    source, target = review.get_node("Cooking"), review.get_node("Astronomy")
    source.drag_to(review.page.locator("#heading"))
    transfer = review.page.evaluate_handle("new DataTransfer()")
    transfer.evaluate("transfer => transfer.setData('text/plain', 'Cooking')")
    for element in (target, review.page.locator("#tree-root")):
        element.dispatch_event("drop", {"dataTransfer": transfer})
    assert review.page.locator("dialog").count() == 0
    assert review.status.inner_text() == ""


def test_only_an_empty_node_can_be_deleted(review):
    review.click_button("New subject")
    review.submit_text("Later")
    review.open_node("Later")
    review.click_button("Delete")
    review.wait_until_saved("removed")
    assert "Later" not in review.read_node_sizes()
    review.open_node("Cooking")
    expect(review.page.locator("#delete-node")).to_be_hidden()


def test_slugs_are_regenerated_on_request(review):
    review.rename_node("Cooking", "Food")
    review.wait_until_saved()
    assert review.read_result().tree.find_node("Food").slug == "cooking"
    review.click_button("Regenerate slugs")
    review.click_button("Accept")
    review.wait_until_saved("slug")
    assert review.read_result().tree.find_node("Food").slug == "food"


def test_tree_is_filtered_and_sorted_by_name(review):
    names = review.page.locator("#tree .name")
    review.page.select_option("#tree-order", "A-Z")
    assert names.all_inner_texts()[: len(SUBJECT_NAMES)] == sorted(SUBJECT_NAMES)
    topic = list_topics(review.read_node_sizes(), "Cooking")[-1]
    review.page.fill("#tree-filter", topic)
    expect(names).to_have_text(["Cooking", topic])


def test_edit_keeps_scroll_position(review):
    review.page.set_viewport_size({"width": 1300, "height": 400})
    tree, row = review.page.locator("#tree"), review.page.locator("#tree [draggable=true]").last
    row.click()
    scroll_top = tree.evaluate("element => element.scrollTop")
    review.rename_node(row.locator(".name").inner_text(), "Aaa")
    review.wait_until_saved()
    assert tree.evaluate("element => element.scrollTop") == scroll_top > 0
    expect(review.get_node("Aaa")).to_be_focused()


@pytest.mark.parametrize(("width", "min_title_width"), [(360, 180), (900, 350), (1024, 350)])
def test_layout_fits_window(review, width, min_title_width):
    review.page.set_viewport_size({"width": width, "height": 740})
    title = review.page.locator("#units .item").first
    title.click()
    review.page.locator("#details article").wait_for()
    assert title.bounding_box()["width"] >= min_title_width
    for view in ("Questions", "Decisions", "Units"):
        review.click_button(view)
        assert review.page.evaluate("document.documentElement.scrollWidth") == width
