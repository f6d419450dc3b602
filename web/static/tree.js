// The tree pane: filtering, ordering, keyboard navigation and renaming in place.

import { createElement, createHint, formatCount, formatNumber, getElement, getInput, patchChildren } from "./dom.js";
import { enableDrag, enableDrop } from "./drag-drop.js";
import { createDot } from "./labels.js";
import { createNode, selectNode, startRename } from "./node-actions.js";
import { findNodes } from "./node-search.js";
import { previewEdit } from "./preview.js";
import { submitEdit } from "./queue.js";
import { getNodes } from "./selectors.js";
import { NO_NODE, getState, setState, watchState } from "./store.js";

const tree = getElement("tree");
const nameCollator = new Intl.Collator(undefined, { numeric: true });
/** The size of each node when it was first sorted, so that edits do not reorder the rows. @type {Map<number, number>} */
const sortSizes = new Map();

export function mountTree() {
  getElement("all-units").onclick = () => openNode(null);
  getElement("new-subject").onclick = () => createNode();
  getElement("regenerate-slugs").onclick = () =>
    previewEdit({ type: "slugs" }, "Regenerate slugs from the current names");
  getElement("tree-filter").oninput = () => setState({ treeFilter: getInput("tree-filter").value.trim() });
  getElement("tree-order").onchange = () => {
    sortSizes.clear();
    setState({ treeOrder: getInput("tree-order").value === "name" ? "name" : "size" });
  };
  tree.onkeydown = handleNavigationKey;
  enableDrop(getElement("tree-root"), NO_NODE);
  watchState(
    (state) => [getNodes(), state.nodeId, state.expandedIds, state.renamedId, state.treeFilter, state.treeOrder],
    renderTree,
  );
}

/** Return the id of the node whose row contains `target`. @param {EventTarget | null} target */
export function getRowNodeId(target) {
  const row = target instanceof Element && target.closest("[role=treeitem]");
  return row ? Number(row.id.slice("node-".length)) : undefined;
}

/** @param {number | null} nodeId */
function openNode(nodeId) {
  selectNode(nodeId);
  setState({ view: "units" });
}

/** @param {State} state */
function renderTree(state) {
  getElement("all-units").textContent = `All ${formatCount(state.overview.unit_count, "unit")}`;
  const renamedNode = getNodes().get(state.renamedId ?? NO_NODE);
  if (renamedNode && tree.querySelector("input")) return;
  const rows = createRows(state);
  const focusableRow = rows.find((row) => row.ariaSelected === "true") ?? rows[0];
  if (focusableRow) focusableRow.tabIndex = 0;
  const hadFocus = tree.contains(document.activeElement);
  patchChildren(tree, rows.length || !state.treeFilter ? rows : [createHint("No name matches the filter.")]);
  if (hadFocus && !tree.contains(document.activeElement)) getElement(focusableRow?.id)?.focus({ preventScroll: true });
  if (renamedNode) showNameInput(renamedNode);
}

/** Return a row for each visible node. A filter shows the matches with their ancestors. @param {State} state */
function createRows({ treeFilter, treeOrder, expandedIds, renamedId, overview }) {
  const nodes = [...getNodes().values()];
  for (const node of nodes) if (!sortSizes.has(node.id)) sortSizes.set(node.id, node.size);
  nodes.sort((left, right) =>
    treeOrder === "name"
      ? nameCollator.compare(left.name, right.name)
      : (sortSizes.get(right.id) ?? 0) - (sortSizes.get(left.id) ?? 0) || left.id - right.id,
  );
  const matches = treeFilter ? [...findNodes(treeFilter), ...nodes.filter(({ id }) => id === renamedId)] : nodes;
  const visibleIds = new Set(matches.flatMap((node) => node.ancestors));
  const childrenById = Map.groupBy(
    nodes.filter(({ id }) => visibleIds.has(id)),
    (node) => node.parent,
  );

  /** @type {(node: DisplayedNode) => HTMLElement[]} */
  const createSubtree = (node) => {
    const children = childrenById.get(node.id);
    const isExpanded = children && (Boolean(treeFilter) || expandedIds.has(node.id));
    return [createRow(node, isExpanded), ...(isExpanded ? children.flatMap(createSubtree) : [])];
  };
  const rows = (childrenById.get(NO_NODE) ?? []).flatMap(createSubtree);
  if (overview.unassigned_count && !treeFilter) {
    rows.push(createRow({ id: NO_NODE, name: "No subject", size: overview.unassigned_count, ancestors: [NO_NODE] }));
  }
  return rows;
}

/**
 * @param {{ id: number, name: string, size: number, ancestors: number[], colour?: string }} node
 * @param {boolean} [isExpanded] undefined for a leaf
 */
function createRow({ id, name, size, ancestors, colour }, isExpanded) {
  const arrow = createElement("span", { className: "arrow" });
  const row = createElement(
    "div",
    {
      id: `node-${id}`,
      role: "treeitem",
      ariaLevel: String(ancestors.length),
      ariaSelected: String(id === getState().nodeId),
      ariaExpanded: isExpanded === undefined ? null : String(isExpanded),
      tabIndex: -1,
      style: `--level: ${ancestors.length}`,
    },
    arrow,
    ancestors.length === 1 && createDot(colour),
    createElement("bdi", { className: "name" }, name),
    createHint(formatNumber(size)),
  );
  row.onclick = ({ target, detail: clickCount }) => {
    const node = getNodes().get(id);
    if (target instanceof HTMLInputElement) return;
    if (target === arrow && isExpanded !== undefined) setExpanded(id, !isExpanded);
    else if (clickCount === 2 && node && id === getState().nodeId) startRename(node);
    else openNode(id);
  };
  if (id !== NO_NODE) {
    enableDrag(row, id);
    enableDrop(row, id);
  }
  return row;
}

/**
 * @param {number} nodeId
 * @param {boolean} isExpanded
 */
function setExpanded(nodeId, isExpanded) {
  const expandedIds = new Set(getState().expandedIds);
  if (isExpanded) expandedIds.add(nodeId);
  else expandedIds.delete(nodeId);
  setState({ expandedIds });
}

/** @param {DisplayedNode} node */
function showNameInput(node) {
  const { version } = getState().overview;
  const row = getElement(`node-${node.id}`);
  const input = createElement("input", { value: node.name, ariaLabel: "Name", dir: "auto" });
  /** @param {boolean} isConfirmed */
  const finishRename = (isConfirmed) => {
    const name = input.value.trim();
    input.onblur = null;
    if (document.activeElement === input) row.focus({ preventScroll: true });
    if (isConfirmed && name && name !== node.name) {
      submitEdit({ type: "rename", node: node.id, name }, `Rename ${node.name} to ${name}`, { base_version: version });
    }
    setState({ renamedId: null });
  };
  input.onblur = () => document.hasFocus() && finishRename(true);
  input.onkeydown = (event) => {
    event.stopPropagation();
    if (!event.isComposing && ["Enter", "Escape"].includes(event.key)) finishRename(event.key === "Enter");
  };
  row.draggable = false;
  row.querySelector(".name")?.replaceWith(input);
  if (!tree.checkVisibility()) setState({ view: "tree", detailsKey: null });
  input.focus();
  input.select();
}

/** @param {KeyboardEvent} event */
function handleNavigationKey(event) {
  const nodeId = getRowNodeId(event.target);
  if (nodeId === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
  const row = getElement(`node-${nodeId}`);
  const parentId = getNodes().get(nodeId)?.parent ?? NO_NODE;
  if (event.key === "ArrowDown") focusRow(row.nextElementSibling);
  else if (event.key === "ArrowUp") focusRow(row.previousElementSibling);
  else if (event.key === "ArrowRight") setExpanded(nodeId, true);
  else if (event.key === "ArrowLeft" && (row.ariaExpanded === "true" || parentId === NO_NODE))
    setExpanded(nodeId, false);
  else if (event.key === "ArrowLeft") focusRow(getElement(`node-${parentId}`));
  else if (event.key === "Enter") openNode(nodeId);
  else return;
  event.preventDefault();
}

/** @param {Element | null} row */
function focusRow(row) {
  if (!(row instanceof HTMLElement)) return;
  row.focus();
  selectNode(getRowNodeId(row) ?? null);
}
