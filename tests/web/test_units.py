"""Searching, selecting, moving and labelling units on the review page."""

from playwright.sync_api import expect

from microclust.editing import MoveIntoNode


def get_titles(review):
    return review.page.locator("#units .item > bdi")


def test_shortcut_moves_ticked_units_and_reports_their_count(review):
    review.open_node("Astronomy")
    titles = get_titles(review).all_inner_texts()[:3]
    review.checkboxes.first.click()
    review.checkboxes.nth(2).click(modifiers=["Shift"])
    review.get_node("Astronomy").press("m")
    review.submit_text("Cooking")
    review.wait_until_saved("3 units moved")
    assert review.read_decisions() == dict.fromkeys(titles, "Cooking")
    assert "Astronomy" in review.read_node_sizes()

    review.page.keyboard.press("Control+z")
    review.wait_until_saved("to Astronomy")
    assert review.read_decisions() == {}
    review.page.keyboard.press("Control+Shift+z")
    review.wait_until_saved("to Cooking")
    review.click_button("Decisions")
    expect(review.page.locator("#edits .decision")).to_contain_text([titles[0]])
    review.page.locator("#decided-units button").first.dblclick()
    review.wait_until_saved()
    assert len(review.read_decisions()) == 2


def test_selection_lasts_across_lists_and_range_starts_in_current_list(review):
    count = review.page.locator("#selection-count")
    review.checkboxes.nth(9).click()
    review.click_button("Show more")
    review.checkboxes.nth(150).click()
    expect(count).to_have_text("2 selected")
    review.page.keyboard.press("Escape")
    review.open_node("Cooking")
    review.checkboxes.nth(8).click()
    review.open_node("Astronomy")
    review.checkboxes.nth(2).click(modifiers=["Shift"])
    expect(count).to_have_text("2 selected, 1 not shown")
    review.checkboxes.nth(4).click(modifiers=["Shift"])
    review.click_button("Move here")
    review.wait_until_saved("1 unit moved.*3 units confirmed")


def test_select_all_includes_units_that_are_not_loaded(review):
    review.page.get_by_label("Select all 300").click()
    expect(review.page.locator("#selection-count")).to_have_text("300 selected, 200 not shown")
    review.checkboxes.first.click()
    review.click_button("Move to…")
    review.submit_text("Cooking")
    review.wait_until_saved()
    assert (review.read_result().units["decided_node"] >= 0).sum() == 299


def test_search_covers_catalog_or_one_node(review):
    heading, labels = review.page.locator("#heading"), review.page.locator("#units .named")
    review.open_node("Cooking")
    review.page.keyboard.press("/")
    review.page.keyboard.type("网络 计算机")
    expect(get_titles(review)).to_have_text(["计算机-网络入门"])
    review.page.fill("#search", "how")
    expect(heading).to_have_text("“how”")
    assert not all(label.startswith("Cooking") for label in labels.all_inner_texts())
    review.page.get_by_label("Only in Cooking").check()
    expect(heading).to_have_text("“how” in Cooking")
    assert {label.split(" › ")[0] for label in labels.all_inner_texts()} == {"Cooking"}


def test_details_show_text_without_html_and_similar_units(review):
    review.page.fill("#search", "generic types")
    review.click_button("Generic types")
    expect(review.page.locator("#details")).to_contain_text("Python has no List<String> type.")
    expect(review.page.locator("#details")).to_contain_text("Similar units")


def test_each_question_takes_one_key_or_one_double_click(review, cli_runner):
    questions = cli_runner.read_table("out/questions.csv")
    review.click_button("Questions")
    for key in "yrso":
        review.page.keyboard.press(key)
    review.submit_text("photo")
    review.page.locator("#answer-y").dblclick()
    review.wait_until_saved()
    expected_names = [questions["cluster_name"][0], questions["second_name"][1], "Photography"]
    expected_names.append(questions["cluster_name"][4])
    assert review.read_decisions() == dict(zip(questions["title"][[0, 1, 3, 4]], expected_names, strict=True))
    expect(review.page.locator("#estimate")).to_contain_text("4 units decided")


def test_learning_preview_lists_every_change_and_emptied_node(review):
    result = review.read_result()
    keys = result.units["key"][
        result.tree.is_within(result.units["node"], result.tree.find_node("Cooking").id)
    ].tolist()
    review.editor.execute(MoveIntoNode("Photography", unit_keys=keys[6:]))
    review.wait_until_current()
    sizes, nodes = review.read_node_sizes(), review.read_result().units["node"]
    review.click_button("Learn…")
    review.page.locator("#preview-nodes .row").first.wait_for()
    rows = review.page.locator("#preview-nodes .row").all_text_contents()
    move_count = review.page.locator("#preview-moves .move").count()
    assert review.read_node_sizes() == sizes
    review.click_button("Accept")
    review.wait_until_saved()
    new_sizes = review.read_node_sizes()
    assert move_count == (review.read_result().units["node"] != nodes).sum() > 0
    assert len(rows) == sum(sizes.get(path) != new_sizes.get(path) for path in sizes | new_sizes)
    assert sizes.keys() - new_sizes.keys()
    for path in sizes.keys() - new_sizes.keys():
        assert f"{path}removed{sizes[path]} → 0" in rows
