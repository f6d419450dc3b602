// Derived state: the server's data with the outstanding commands applied. A refused command therefore leaves no trace.

import { NO_NODE, createSelector, getState } from "./store.js";

export const PATH_SEPARATOR = " › ";

/** Return the edits that the overview does not include yet, the oldest first. */
export const getOutstandingEdits = createSelector(
  (state) => [state.committedCommands, state.pendingCommands],
  (state) => [...state.committedCommands, ...state.pendingCommands].map((command) => command.edit),
);

/** Return the target of each unit that an outstanding edit decides, by unit key. */
export const getOutstandingTargets = createSelector(
  () => [getOutstandingEdits()],
  () => {
    /** @type {Map<number, Target>} */
    const targets = new Map();
    for (const edit of getOutstandingEdits()) {
      if (edit.type === "move" || edit.type === "answer") edit.keys?.forEach((key) => targets.set(key, edit));
    }
    return targets;
  },
);

/** Return the nodes by id. */
export const getNodes = createSelector(
  (state) => [state.overview, getOutstandingEdits()],
  ({ overview }) => {
    const nodes = new Map(overview.nodes.map((node) => [node.id, { ...node }]));
    for (const edit of getOutstandingEdits()) applyNodeEdit(nodes, edit);
    /** @type {Map<number, DisplayedNode>} */
    const displayedNodes = new Map();
    for (const node of nodes.values()) {
      const path = getPath(nodes, node.id);
      const ancestors = path.map(({ id }) => id);
      displayedNodes.set(node.id, { ...node, ancestors, path: path.map(({ name }) => name).join(PATH_SEPARATOR) });
    }
    return displayedNodes;
  },
);

/** Return the node that is selected in the tree, if it is a real node. */
export function getCurrentNode() {
  return getNodes().get(getState().nodeId ?? NO_NODE);
}

/** Return `unit` as it will be once the outstanding edits are saved. @param {Unit} unit */
export function applyOutstandingEdits(unit) {
  const target = getOutstandingTargets().get(unit.key);
  return target ? { ...unit, node: target.name ? unit.node : target.node, is_decided: true } : unit;
}

/**
 * Return the nodes from the subject down to the node `id`.
 * @param {Map<number, TreeNode>} nodes
 * @param {number} id
 * @returns {TreeNode[]}
 */
function getPath(nodes, id) {
  const node = nodes.get(id);
  return node ? [...getPath(nodes, node.parent), node] : [];
}

/**
 * Apply a rename or a node move in place. Other edits are displayed once the server has applied them.
 * @param {Map<number, TreeNode>} nodes
 * @param {Edit} edit
 */
function applyNodeEdit(nodes, edit) {
  if (edit.type === "rename") {
    const node = nodes.get(edit.node);
    if (node) node.name = edit.name;
  } else if (edit.type === "move" && !edit.name) {
    for (const id of edit.nodes ?? []) {
      const node = nodes.get(id);
      if (node && !getPath(nodes, edit.node).includes(node)) node.parent = edit.node;
    }
  }
}
