"""The review page beside runs, commands, other tabs and lost responses."""

from playwright.sync_api import expect

from microclust.editing import MoveIntoNode


def test_page_opens_during_run_and_saves_queued_answers_after_it(server_url, open_page, cli_runner):
    questions = cli_runner.read_table("out/questions.csv")
    review = open_page(server_url)
    review.page.on("dialog", lambda dialog: dialog.accept())  # the warning about unsaved changes
    with review.editor.store.lock():
        review.click_button("Questions")
        for key in "yyy":
            review.page.keyboard.press(key)
        expect(review.status).to_contain_text("3 changes not saved yet. A run")
        review.page.reload()
        expect(review.page.locator("#pending li")).to_have_count(3)
        expect(review.get_node("Cooking")).to_be_visible()
        assert review.read_decisions() == {}
        review.page.context.set_offline(True)  # so that the run below gets the lock first
        expect(review.status).to_contain_text("3 changes not saved yet. The server")
    cli_runner.run_catalog(cli_runner.read_table("catalog.csv")[::-1])
    review.page.context.set_offline(False)
    expect(review.status).to_contain_text("Saved.")
    assert review.read_decisions() == dict(zip(questions["title"][:3], questions["cluster_name"], strict=False))


def test_refused_edit_stays_reported_and_is_not_displayed(review):
    review.rename_node("Cooking", "Astronomy")
    expect(review.alerts).to_contain_text("Not saved: Rename Cooking to Astronomy.")
    expect(review.get_node("Cooking")).to_be_visible()
    review.rename_node("Statistics", "Data")
    expect(review.page.locator("#edit-count")).to_have_text("1")
    expect(review.status).to_have_text("1 change not saved.")
    expect(review.alerts).to_have_count(1)
    review.click_button("Dismiss")
    review.wait_until_saved("Data")


def test_command_with_lost_response_is_committed_once(review):
    def drop_response(route):
        route.fetch()
        route.abort()

    review.page.route("**/commands", drop_response, times=1)
    review.click_button("New subject")
    review.submit_text("Later")
    review.wait_until_saved("Later")
    assert len(review.read_result().journal.entries) == 1


def test_undo_reverts_only_own_edits(review, server_url, open_page):
    other = open_page(server_url)
    review.rename_node("Cooking", "Food")
    review.wait_until_saved()
    other.rename_node("Astronomy", "Space")
    expect(review.get_node("Space")).to_be_visible()
    review.page.keyboard.press("Control+z")
    review.page.keyboard.press("Control+z")
    expect(other.page.locator("#edit-count")).to_have_text("1")
    expect(review.get_node("Cooking")).to_be_visible()
    expect(review.page.locator("#undo")).to_be_disabled()
    assert {"Cooking", "Space"} <= review.read_node_sizes().keys()


def test_conflicting_edit_is_refused_until_repeated(review, cli_runner):
    review.get_node("Cooking").press("F2")
    cli_runner.invoke("rename", "out", "Cooking", "Food")
    expect(review.status).to_contain_text("changed the result")
    review.submit_text("Recipes")
    expect(review.alerts).to_contain_text("conflicts")
    assert "Food" in review.read_node_sizes()
    review.click_button("Try again")
    review.wait_until_saved("Recipes")


def test_outdated_preview_is_refused(review, cli_runner):
    review.get_node("Cooking").press("g")
    review.submit_text("Astronomy")
    review.page.get_by_role("button", name="Accept").wait_for()
    cli_runner.invoke("rename", "out", "Statistics", "Data")
    review.click_button("Accept")
    expect(review.alerts).to_contain_text("changed since the preview")
    assert "Cooking" in review.read_node_sizes()


def test_refresh_does_not_replace_displayed_question(review):
    review.click_button("Questions")
    title, key = review.question.inner_text(), review.read_result().questions[0]
    review.editor.execute(MoveIntoNode("Photography", unit_keys=[key]))
    review.wait_until_current()
    assert review.question.inner_text() == title
    review.page.keyboard.press("y")
    expect(review.alerts).to_contain_text(title)
    assert review.read_decisions() == {title: "Photography"}


def test_selected_unit_of_undone_run_is_never_another_unit(review, cli_runner):
    catalog = cli_runner.read_table("catalog.csv")

    def run_with_new_unit(unit_id, title):
        catalog.loc[300, ["id", "title"]] = [unit_id, title]
        cli_runner.run_catalog(catalog)

    run_with_new_unit("new1", "Baking rye bread")
    review.page.fill("#search", "baking rye bread")
    review.page.get_by_label("Select Baking rye bread").check()
    cli_runner.invoke("undo", "out")
    run_with_new_unit("new2", "The moons of Neptune")
    review.click_button("Move to…")
    review.submit_text("Photography")
    expect(review.alerts).to_contain_text("removed")
    assert review.read_decisions() == {}
