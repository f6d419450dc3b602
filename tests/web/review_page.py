"""A page object for the review page, and readers of the result that it edits."""

import re

from playwright.sync_api import expect

from microclust.editing import ResultEditor
from microclust.taxonomy import NO_NODE, build_node_table

SUBJECT_NAMES = [
    *("Cooking", "Python programming", "Statistics", "Personal finance"),
    *("Astronomy", "Photography", "Music theory"),
]
MARKUP_TEXT = "List<String> <img src=x onerror=alert(1)> {{ 7 * 7 }}"

expect.set_options(timeout=30_000)


class ReviewPage:
    def __init__(self, page, result_directory):
        self.page, self.editor = page, ResultEditor(result_directory)
        self.status, self.alerts = page.locator("#status"), page.locator("#alerts .alert")
        self.checkboxes, self.question = page.locator("#units input"), page.locator("#question h2")

    def get_node(self, name):
        return self.page.get_by_role("treeitem").filter(has=self.page.get_by_text(name, exact=True)).first

    def open_node(self, name):
        self.get_node(name).click()
        expect(self.page.locator("#heading")).to_have_text(name)

    def click_button(self, name):
        self.page.get_by_role("button", name=name).locator("visible=true").first.click()

    def fill_input(self, text):
        self.page.locator("dialog input, #tree input").fill(text)

    def submit_text(self, text):
        self.fill_input(text)
        self.page.keyboard.press("Enter")

    def rename_node(self, name, new_name):
        self.get_node(name).press("F2")
        self.submit_text(new_name)

    def wait_until_saved(self, pattern=""):
        """Wait for the acknowledgement, and then until the page displays the stored version."""
        expect(self.status).to_contain_text(re.compile(f"^Saved\\..*{pattern}"))
        self.wait_until_current()

    def wait_until_current(self):
        script = """async version => {
            const store = await import("./web/static/store.js");
            await store.waitForState((state) => state.overview.version >= version, 30000);
            return store.getState().overview.version;
        }"""
        version = self.read_result().version
        assert self.page.evaluate(script, version) == version

    def read_result(self):
        return self.editor.get_snapshot().result

    def read_node_sizes(self):
        """Return the stored unit count of each node, by path."""
        result = self.read_result()
        return {result.tree.format_path(node.Index): node.units for node in build_node_table(result).itertuples()}

    def read_decisions(self):
        """Return the stored path of the decided node, by unit title."""
        result = self.read_result()
        decided = result.units[result.units["decided_node"] != NO_NODE]
        return dict(zip(decided["title"], map(result.tree.format_path, decided["decided_node"]), strict=True))
