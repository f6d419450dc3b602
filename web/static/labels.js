// How nodes and units are labelled in every view.

import { createElement, formatPercentage } from "./dom.js";
import { getNodes } from "./selectors.js";

/** @param {string} [colour] */
export function createDot(colour = "#999") {
  return createElement("i", { className: "dot", style: `--colour: ${colour}` });
}

/** @param {number} nodeId */
export function formatNodePath(nodeId) {
  return getNodes().get(nodeId)?.path ?? "No subject";
}

/** @param {number} nodeId */
export function createNodeLabel(nodeId) {
  const path = createElement("bdi", {}, formatNodePath(nodeId));
  return createElement("span", { className: "named" }, createDot(getNodes().get(nodeId)?.colour), path);
}

/** @param {Target} target */
export function formatTarget(target) {
  return target.name ?? getNodes().get(target.node)?.path ?? "the top level";
}

/** @param {Unit} unit */
export function formatTitle(unit) {
  return unit.title || unit.id;
}

/** @param {Unit} unit */
export function createTitle(unit) {
  return createElement("bdi", {}, formatTitle(unit));
}

/** @param {Unit} unit */
export function formatConfidence(unit) {
  if (unit.is_decided) return "decided";
  return unit.confidence < 0 ? "" : formatPercentage(unit.confidence);
}
