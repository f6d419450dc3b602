// The selected units. The selection is a set of unit keys, so it lasts across pages, nodes, searches and runs.

import { getJson } from "./api.js";
import { formatCount } from "./dom.js";
import { formatTarget } from "./labels.js";
import { pickNode } from "./node-picker.js";
import { submitEdit } from "./queue.js";
import { getState, setState } from "./store.js";

/** The last clicked unit, which starts a range. @type {number | undefined} */
let anchorKey;

export function clearAnchor() {
  anchorKey = undefined;
}

export function clearSelection() {
  clearAnchor();
  setState({ selection: { keys: new Set(), node: null } });
}

/**
 * @param {number} key
 * @param {boolean} isSelected
 * @param {boolean} isRange also change the units between the last clicked one and this one
 */
export function toggleUnit(key, isSelected, isRange) {
  const { unitPage } = getState();
  if (!unitPage) return;
  const keys = unitPage.items.map((unit) => unit.key);
  const index = keys.indexOf(key);
  const anchorIndex = isRange && anchorKey !== undefined && keys.includes(anchorKey) ? keys.indexOf(anchorKey) : index;
  anchorKey = key;
  updateSelection(
    keys.slice(Math.min(index, anchorIndex), Math.max(index, anchorIndex) + 1),
    isSelected,
    unitPage.filter,
  );
}

/** Select or deselect every unit of the list, including those that are not loaded. @param {boolean} isSelected */
export async function toggleAllUnits(isSelected) {
  const { unitPage } = getState();
  if (!unitPage) return;
  const isComplete = unitPage.items.length === unitPage.total;
  const keys = isComplete ? unitPage.items.map((unit) => unit.key) : await getJson("unit-keys", { ...unitPage.filter });
  updateSelection(keys, isSelected, unitPage.filter);
}

/**
 * Return whether the move was queued.
 * @param {number[]} keys
 * @param {string} label names the units
 * @param {Target} [target] without it, the user is asked
 */
export async function moveUnits(keys, label, target) {
  const { version } = getState().overview;
  target ??= await pickNode(`Move ${label} to`);
  if (!target) return false;
  submitEdit({ type: "move", ...target, keys }, `Move ${label} to ${formatTarget(target)}`, { base_version: version });
  return true;
}

/** @param {Target} [target] */
export async function moveSelection(target) {
  const keys = [...getState().selection.keys];
  if (await moveUnits(keys, formatCount(keys.length, "unit"), target)) clearSelection();
}

/**
 * @param {number[]} changedKeys
 * @param {boolean} isSelected
 * @param {UnitFilter} filter of the list that they are in
 */
function updateSelection(changedKeys, isSelected, filter) {
  const { keys, node } = getState().selection;
  if (!isSelected) return setState({ selection: { keys: keys.difference(new Set(changedKeys)), node } });
  const commonNode = !keys.size || node === filter.node ? filter.node : null;
  setState({ selection: { keys: keys.union(new Set(changedKeys)), node: commonNode } });
}
