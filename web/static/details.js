// The panel with one unit's text and similar units.

import { createButton, createElement, getElement, patchChildren } from "./dom.js";
import { createNodeLabel, createTitle, formatConfidence, formatTitle } from "./labels.js";
import { moveUnits } from "./selection.js";
import { applyOutstandingEdits, getNodes } from "./selectors.js";
import { NO_NODE, setState, watchState } from "./store.js";

const panel = getElement("details");

export function mountDetails() {
  watchState((state) => [state.unitDetails, state.detailsKey, getNodes()], renderDetails);
  watchState(
    (state) => [state.detailsKey],
    () => panel.scrollTo(0, 0),
  );
}

export function closeDetails() {
  setState({ detailsKey: null });
}

/** @param {State} state */
function renderDetails({ unitDetails: unit, detailsKey }) {
  panel.hidden = !unit || detailsKey === null;
  if (!unit) return;
  const moveButton = createButton("primary", () => moveUnits([unit.key], `“${formatTitle(unit)}”`), "Move to…");
  const article = createElement(
    "article",
    { id: `details-${unit.key}` },
    createElement("div", { className: "bar" }, moveButton, createButton("plain", closeDetails, "Close")),
    createElement("h2", { dir: "auto" }, formatTitle(unit)),
    createPropertyList(applyOutstandingEdits(unit)),
    createElement("p", { dir: "auto" }, unit.description),
    unit.transcript && createElement("p", { className: "quiet transcript", dir: "auto" }, unit.transcript),
    unit.similar.length > 0 && createElement("h3", {}, "Similar units"),
    ...unit.similar.map(createSimilarUnit),
  );
  patchChildren(panel, [article]);
}

/** @param {Unit} unit */
function createSimilarUnit(unit) {
  const properties = {
    id: `similar-${unit.key}`,
    className: "item",
    onclick: () => setState({ detailsKey: unit.key }),
  };
  return createElement("button", properties, createTitle(unit), createNodeLabel(unit.node));
}

/** @param {Unit} unit */
function createPropertyList(unit) {
  const isWebLink = /^https?:\/\//i.test(unit.link);
  const properties = {
    In: createNodeLabel(unit.node),
    Confidence: formatConfidence(unit),
    "Runner-up": unit.second_subject !== NO_NODE && createNodeLabel(unit.second_subject),
    "Key words": unit.words,
    Note: unit.note,
    Course: unit.course,
    Link: isWebLink
      ? createElement("a", { href: unit.link, target: "_blank", rel: "noreferrer" }, unit.link)
      : unit.link,
    Id: unit.id,
  };
  const entries = Object.entries(properties).filter(([, value]) => value);
  const items = entries.flatMap(([name, value]) => [createElement("dt", {}, name), createElement("dd", {}, value)]);
  return createElement("dl", {}, ...items);
}
