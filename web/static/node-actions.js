// The user's actions on nodes, shared by the toolbar, the keyboard and drag and drop.

import { openDialog, promptText } from "./dialogs.js";
import { createButton } from "./dom.js";
import { formatTarget } from "./labels.js";
import { pickNode } from "./node-picker.js";
import { previewEdit } from "./preview.js";
import { submitEdit } from "./queue.js";
import { getNodes } from "./selectors.js";
import { NO_NODE, PAGE_SIZE, getState, setState } from "./store.js";

/** Show the units of a node, of NO_NODE, or all units for null. @param {number | null} nodeId */
export function selectNode(nodeId) {
  const { view, query, isSearchScoped } = getState();
  setState({
    nodeId,
    view: view === "tree" ? view : "units",
    query: isSearchScoped ? query : "",
    unitLimit: PAGE_SIZE,
  });
}

/** Expand a node and its ancestors. @param {number} nodeId */
export function expandPath(nodeId) {
  setState({ expandedIds: new Set([...getState().expandedIds, ...(getNodes().get(nodeId)?.ancestors ?? [])]) });
}

/** @param {DisplayedNode} node */
export function startRename(node) {
  expandPath(node.parent);
  setState({ renamedId: node.id });
}

/**
 * @param {DisplayedNode} node
 * @param {Target} [target] without it, the user is asked
 * @param {number} [baseVersion]
 */
export async function moveNode(node, target, baseVersion = getState().overview.version) {
  target ??= await pickNode(`Move ${node.name} into`, {
    isAllowed: (other) => !other.ancestors.includes(node.id) && other.id !== node.parent,
    hasRoot: node.parent !== NO_NODE,
  });
  if (!target) return;
  expandPath(target.node);
  const description = `Move ${node.name} to ${formatTarget(target)}`;
  submitEdit({ type: "move", ...target, nodes: [node.id] }, description, { base_version: baseVersion });
}

/**
 * @param {DisplayedNode} node
 * @param {Target} [target] without it, the user is asked
 */
export async function mergeNode(node, target) {
  target ??= await pickNode(`Merge ${node.name} into`, {
    isAllowed: (other) => canMerge(node, other),
    canCreate: false,
  });
  if (!target) return;
  const description = `Merge ${node.name} into ${formatTarget(target)}`;
  const isAccepted = await previewEdit({ type: "merge", node: target.node, nodes: [node.id] }, description);
  if (!isAccepted || getState().nodeId !== node.id) return;
  expandPath(getNodes().get(target.node)?.parent ?? NO_NODE);
  selectNode(target.node);
}

/**
 * Ask whether a node that was dropped on `target` is to be moved or merged.
 * @param {DisplayedNode} node
 * @param {DisplayedNode} target
 */
export async function dropNode(node, target) {
  const { version } = getState().overview;
  /** @type {typeof moveNode | undefined} */
  const action = await openDialog(`${node.name} → ${target.name}`, (close) => [
    createButton("primary", () => close(moveNode), "Move it there, as a topic"),
    canMerge(node, target) && createButton("plain", () => close(mergeNode), "Merge the two into one"),
  ]);
  action?.(node, { node: target.id }, version);
}

/** @param {DisplayedNode} node */
export async function splitNode(node) {
  const text = await promptText(
    `Split ${node.name}`,
    "The number of parts, or their names separated by commas.",
    "Preview",
  );
  if (!text) return;
  const names = text.split(/[,;、，]/).map((name) => name.trim());
  const into = /^\d+$/.test(text) ? Number(text) : names.filter(Boolean);
  await previewEdit({ type: "split", node: node.id, into }, `Split ${node.name}`);
}

/** Create a topic in `parent`, or else a subject. @param {DisplayedNode} [parent] */
export async function createNode(parent) {
  const title = parent ? `New topic in ${parent.name}` : "New subject";
  const name = await promptText(title, "It stays empty until you move units into it.", "Create");
  if (!name) return;
  expandPath(parent?.id ?? NO_NODE);
  submitEdit({ type: "move", node: parent?.id ?? NO_NODE, name }, `Create ${name}`);
}

/** @param {DisplayedNode} node */
export function deleteNode(node) {
  submitEdit({ type: "delete", node: node.id }, `Delete ${node.name}`);
}

/**
 * The actions by the `data-action` of their toolbar button.
 * @type {Record<string, (node: DisplayedNode) => unknown>}
 */
export const NODE_ACTIONS = {
  rename: startRename,
  move: moveNode,
  merge: mergeNode,
  split: splitNode,
  create: createNode,
  delete: deleteNode,
};

/**
 * @param {DisplayedNode} node
 * @param {DisplayedNode} other
 */
function canMerge(node, other) {
  return !other.ancestors.includes(node.id) && !node.ancestors.includes(other.id);
}
