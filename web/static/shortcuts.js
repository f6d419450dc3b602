// The keyboard shortcuts. One function resolves them, so that their precedence does not depend on the focus.

import { closeDetails } from "./details.js";
import { getElement } from "./dom.js";
import { NODE_ACTIONS } from "./node-actions.js";
import { answerQuestion } from "./questions.js";
import { clearSelection, moveSelection, toggleAllUnits } from "./selection.js";
import { getNodes } from "./selectors.js";
import { NO_NODE, getState, setState } from "./store.js";
import { getRowNodeId } from "./tree.js";

/** @type {Record<string, string>} */
const NODE_ACTION_NAMES = {
  f2: "rename",
  r: "rename",
  m: "move",
  g: "merge",
  s: "split",
  n: "create",
  delete: "delete",
};

/** @param {KeyboardEvent} event */
export function handleShortcut(event) {
  const isTyping = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select");
  if (isTyping || event.defaultPrevented || event.altKey || document.querySelector("dialog")) return;
  const action = findAction(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
}

/**
 * @param {KeyboardEvent} event
 * @returns {(() => unknown) | undefined}
 */
function findAction(event) {
  const { view, selection, detailsKey } = getState();
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) {
    if (key === "z") return () => getElement(event.shiftKey ? "redo" : "undo").click();
    return key === "a" && view === "units" ? () => toggleAllUnits(true) : undefined;
  }
  if (key === "/") return focusSearch;
  if (key === "escape") return detailsKey === null ? clearSelection : closeDetails;
  if (view === "questions") return ["y", "r", "o", "s"].includes(key) ? () => answerQuestion(key) : undefined;
  if (view === "decisions") return undefined;
  if (key === "m" && selection.keys.size) return moveSelection;
  const node = getNodes().get(getRowNodeId(event.target) ?? NO_NODE);
  const nodeAction = NODE_ACTIONS[NODE_ACTION_NAMES[key]];
  return node && nodeAction && (() => nodeAction(node));
}

function focusSearch() {
  setState({ view: "units" });
  getElement("search").focus();
}
