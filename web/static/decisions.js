// The decisions pane: the edits in the journal, and the units that have a decision.

import { createButton, createElement, createHint, createMoreButton, getElement, patchChildren } from "./dom.js";
import { createNodeLabel, createTitle, formatTitle } from "./labels.js";
import { submitEdit } from "./queue.js";
import { getNodes, getOutstandingEdits } from "./selectors.js";
import { PAGE_SIZE, getState, setState, watchState } from "./store.js";

export function mountDecisions() {
  watchState(
    (state) => [state.editPage, state.decidedPage, getNodes()],
    ({ editPage, decidedPage }) => {
      renderPage(getElement("edits"), editPage, createEditRow);
      renderPage(getElement("decided-units"), decidedPage, createUnitRow);
    },
  );
}

/**
 * @template Item
 * @param {HTMLElement} list
 * @param {Page<Item> | null} page
 * @param {(item: Item) => HTMLElement} createRow
 */
function renderPage(list, page, createRow) {
  if (!page) return list.replaceChildren();
  const loadMore = () => setState({ decisionLimit: getState().decisionLimit + PAGE_SIZE });
  const placeholder = !page.total && createElement("p", { className: "row quiet" }, "None yet.");
  patchChildren(list, [...page.items.map(createRow), createMoreButton(page, loadMore), placeholder]);
}

/** @param {JournalEntry} entry */
function createEditRow({ version, command, messages, titles }) {
  const text = messages.join(" ");
  const button = createButton("plain", () => submitEdit({ type: "revert", version }, `Revert “${text}”`), "Revert");
  button.disabled = getOutstandingEdits().some((edit) => edit.type === "revert" && edit.version === version);
  const label = createElement(
    "div",
    {},
    createElement("span", { className: "tag" }, command),
    " ",
    createElement("bdi", {}, text),
    titles && createElement("p", { className: "quiet", dir: "auto" }, titles),
  );
  return createElement("div", { id: `edit-${version}`, className: "row decision" }, label, button);
}

/** @param {Unit} unit */
function createUnitRow(unit) {
  const description = `Clear the decision on “${formatTitle(unit)}”`;
  const button = createButton("plain", () => submitEdit({ type: "clear", keys: [unit.key] }, description), "Clear");
  button.disabled = getOutstandingEdits().some((edit) => edit.type === "clear" && edit.keys.includes(unit.key));
  const label = createElement("span", {}, createTitle(unit), createHint(" is in "), createNodeLabel(unit.node));
  return createElement("div", { id: `decided-${unit.key}`, className: "row decision" }, label, button);
}
