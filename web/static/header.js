// The header: the view tabs, undo, redo and learning.

import { formatNumber, getElement } from "./dom.js";
import { previewEdit } from "./preview.js";
import { submitEdit } from "./queue.js";
import { setState, watchState } from "./store.js";

const tabs = getElement("views").querySelectorAll("button");

export function mountHeader() {
  for (const tab of tabs)
    tab.onclick = () => setState({ view: /** @type {View} */ (tab.dataset.view), detailsKey: null });
  getElement("undo").onclick = () => submitEdit({ type: "undo" }, "Undo");
  getElement("redo").onclick = () => submitEdit({ type: "redo" }, "Redo");
  getElement("learn").onclick = () => previewEdit({ type: "learn" }, "Learn from your decisions");
  watchState((state) => [state.view, state.overview, state.pendingCommands], renderHeader);
}

/** @param {State} state */
function renderHeader({ view, overview, pendingCommands, undoVersions, redoVersions }) {
  document.title = `${overview.name} · microclust`;
  getElement("app").dataset.view = view;
  getElement("result-name").textContent = overview.name;
  getElement("edit-count").textContent = formatNumber(overview.edit_count);
  for (const tab of tabs) tab.ariaCurrent = String(tab.dataset.view === view);
  const isUndoPending = pendingCommands.some(({ edit }) => edit.type === "undo");
  getElement("undo").toggleAttribute("disabled", !undoVersions.length && !pendingCommands.length);
  getElement("redo").toggleAttribute("disabled", !redoVersions.length && !isUndoPending);
}
