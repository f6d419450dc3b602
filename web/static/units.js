// The units pane: the search box, the node's toolbar, and the list of units.

import {
  createElement,
  createHint,
  createMoreButton,
  formatCount,
  formatNumber,
  getElement,
  getInput,
  patchChildren,
} from "./dom.js";
import { createNodeLabel, createTitle, formatConfidence, formatTitle } from "./labels.js";
import { NODE_ACTIONS } from "./node-actions.js";
import { clearAnchor, clearSelection, moveSelection, toggleAllUnits, toggleUnit } from "./selection.js";
import { applyOutstandingEdits, getCurrentNode, getNodes } from "./selectors.js";
import { NO_NODE, PAGE_SIZE, getState, setState, watchState } from "./store.js";

const SEARCH_DEBOUNCE_MILLISECONDS = 50;
const list = getElement("units");
const searchInput = getInput("search");
const scopeCheckbox = getInput("search-scope");
const selectAllCheckbox = getInput("select-all");

export function mountUnits() {
  let searchTimer = 0;
  searchInput.oninput = () => {
    clearTimeout(searchTimer);
    const updateQuery = () => setState({ query: searchInput.value.trim(), unitLimit: PAGE_SIZE });
    searchTimer = setTimeout(updateQuery, SEARCH_DEBOUNCE_MILLISECONDS);
  };
  scopeCheckbox.onchange = () => setState({ isSearchScoped: scopeCheckbox.checked, unitLimit: PAGE_SIZE });
  selectAllCheckbox.onchange = () => toggleAllUnits(selectAllCheckbox.checked);
  getElement("clear-selection").onclick = clearSelection;
  getElement("move-units").onclick = () => moveSelection();
  getElement("confirm-units").onclick = () => {
    const node = getListedNode();
    if (node) moveSelection({ node: node.id });
  };
  for (const button of getElement("node-tools").querySelectorAll("button")) {
    button.onclick = () => {
      const node = getListedNode();
      if (node) NODE_ACTIONS[button.dataset.action ?? ""](node);
    };
  }
  watchState((state) => [state.query, state.nodeId], syncSearchInput);
  watchState((state) => [state.nodeId, state.isSearchScoped, getNodes()], renderSearchScope);
  watchState(({ unitPage }) => [unitPage?.filter.node, unitPage?.filter.query], resetList);
  watchState((state) => [state.unitPage, getNodes()], renderList);
  watchState((state) => [state.unitPage, getNodes(), state.selection], renderSelection);
}

/** Return the node whose units are listed. It lags behind the tree's selection while the list loads. */
function getListedNode() {
  return getNodes().get(getState().unitPage?.filter.node ?? NO_NODE);
}

/** @param {State} state */
function syncSearchInput({ query }) {
  if (searchInput.value.trim() !== query) searchInput.value = query;
}

/** @param {State} state */
function renderSearchScope({ nodeId, isSearchScoped }) {
  const name = getCurrentNode()?.name ?? "No subject";
  getElement("search-scope-label").hidden = nodeId === null;
  getElement("search-scope-name").textContent = `Only in ${name}`;
  searchInput.placeholder = isSearchScoped && nodeId !== null ? `Search in ${name}` : "Search the whole catalog";
}

function resetList() {
  clearAnchor();
  list.scrollTop = 0;
}

/** @param {State} state */
function renderList({ unitPage }) {
  const node = getListedNode();
  getElement("node-tools").hidden = !node;
  getElement("delete-node").hidden = node?.size !== 0;
  if (!unitPage) return;
  const { query, node: nodeId } = unitPage.filter;
  const name = node?.name ?? (nodeId === NO_NODE ? "No subject" : "All units");
  const count = formatCount(unitPage.total, "unit");
  const summary = query ? [`${count} found`] : [count, "the least confident first", node?.terms];
  getElement("heading").textContent = query ? `“${query}”${nodeId === null ? "" : ` in ${name}`}` : name;
  getElement("subheading").textContent = summary.filter(Boolean).join(" · ");
  const loadMore = () => setState({ unitLimit: getState().unitLimit + PAGE_SIZE });
  patchChildren(list, [
    ...unitPage.items.map(applyOutstandingEdits).map(createRow),
    createMoreButton(unitPage, loadMore),
  ]);
}

/** @param {Unit} unit */
function createRow(unit) {
  const { key } = unit;
  const checkbox = createElement("input", {
    id: `select-${key}`,
    type: "checkbox",
    ariaLabel: `Select ${formatTitle(unit)}`,
  });
  checkbox.onclick = (event) => toggleUnit(key, checkbox.checked, event.shiftKey);
  const title = createElement(
    "button",
    { id: `unit-${key}`, className: "item", onclick: () => setState({ detailsKey: key }) },
    createTitle(unit),
    createHint(unit.opening),
  );
  const confidence = createHint(formatConfidence(unit));
  return createElement("div", { className: "row unit" }, checkbox, title, createNodeLabel(unit.node), confidence);
}

/** @param {State} state */
function renderSelection({ unitPage, selection }) {
  const { items = [], total = 0 } = unitPage ?? {};
  const { keys } = selection;
  const node = getListedNode();
  const visibleCount = items.filter((unit) => keys.has(unit.key)).length;
  const hiddenCount = keys.size - visibleCount;
  for (const { key } of items) getInput(`select-${key}`).checked = keys.has(key);
  selectAllCheckbox.checked = total > 0 && visibleCount === items.length && keys.size >= total;
  selectAllCheckbox.indeterminate = visibleCount > 0 && !selectAllCheckbox.checked;
  getElement("select-all-text").textContent = `Select all ${formatNumber(total)}`;
  getElement("selection-count").textContent = keys.size
    ? `${formatNumber(keys.size)} selected${hiddenCount ? `, ${formatNumber(hiddenCount)} not shown` : ""}`
    : "";
  getElement("clear-selection").hidden = !keys.size;
  getElement("confirm-units").textContent = keys.size && node && selection.node !== node.id ? "Move here" : "Confirm";
  getElement("confirm-units").toggleAttribute("disabled", !keys.size || !node);
  getElement("move-units").toggleAttribute("disabled", !keys.size);
}
