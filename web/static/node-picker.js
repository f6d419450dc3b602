// The dialog that chooses a node by typing. A new node is offered, but never preselected.

import { normalizeText } from "../../reporting/templates/search.js";
import { openDialog } from "./dialogs.js";
import { createElement } from "./dom.js";
import { createNodeLabel } from "./labels.js";
import { findNodes } from "./node-search.js";
import { getNodes } from "./selectors.js";
import { NO_NODE } from "./store.js";

/** @typedef {{ label: string | Node, target: Target }} Choice */
/** @typedef {{ isAllowed?: (node: DisplayedNode) => boolean, canCreate?: boolean, hasRoot?: boolean }} PickerOptions */

/**
 * @param {string} title
 * @param {PickerOptions} [options] `hasRoot` offers the top level as a target
 * @returns {Promise<Target | undefined>}
 */
export function pickNode(title, options = {}) {
  return openDialog(title, (close) => {
    const list = createElement("div", { className: "rows choices", role: "listbox", ariaLabel: "Nodes" });
    const input = createElement("input", { placeholder: "Type a name or a path", ariaLabel: title, dir: "auto" });
    /** @type {Choice[]} */
    let choices = [];
    let activeIndex = -1;

    /** @param {number} index */
    function activateChoice(index) {
      activeIndex = index;
      [...list.children].forEach((option, optionIndex) => (option.ariaSelected = String(optionIndex === index)));
      list.children[index]?.scrollIntoView({ block: "nearest" });
    }

    function renderChoices() {
      choices = listChoices(input.value.trim(), options);
      list.replaceChildren(
        ...choices.map(({ label, target }) =>
          createElement("div", { role: "option", className: "row", onclick: () => close(target) }, label),
        ),
      );
      activateChoice(choices.findIndex(({ target }) => !target.name));
    }

    input.oninput = renderChoices;
    input.onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === "ArrowDown") activateChoice(Math.min(activeIndex + 1, choices.length - 1));
      else if (event.key === "ArrowUp") activateChoice(Math.max(activeIndex - 1, 0));
      else if (event.key === "Enter" && choices[activeIndex]) close(choices[activeIndex].target);
      else return;
      event.preventDefault();
    };
    renderChoices();
    return [input, list];
  });
}

/**
 * @param {string} query
 * @param {PickerOptions} options
 * @returns {Choice[]}
 */
function listChoices(query, { isAllowed = () => true, canCreate = true, hasRoot = false }) {
  const nodes = query ? findNodes(query) : [...getNodes().values()].sort(comparePaths);
  const choices = nodes.filter(isAllowed).map(({ id }) => ({ label: createNodeLabel(id), target: { node: id } }));
  if (query) return [...choices, ...(canCreate ? listNewNodeChoices(query) : [])];
  return hasRoot ? [{ label: "The top level, as a subject", target: { node: NO_NODE } }, ...choices] : choices;
}

/**
 * Subjects precede topics.
 * @param {DisplayedNode} left
 * @param {DisplayedNode} right
 */
function comparePaths(left, right) {
  return left.ancestors.length - right.ancestors.length || left.path.localeCompare(right.path);
}

/**
 * Offer a new topic for "Parent > Name", and otherwise a new subject, unless that node exists.
 * @param {string} query
 * @returns {Choice[]}
 */
function listNewNodeChoices(query) {
  const [, parentPath, name = query] = query.match(/^(.+)(?:›| > )\s*(.+)$/) ?? [];
  const parent = parentPath ? findNodes(parentPath)[0] : undefined;
  const parentId = parent?.id ?? NO_NODE;
  const siblings = [...getNodes().values()].filter((node) => node.parent === parentId);
  if ((parentPath && !parent) || siblings.some((node) => normalizeText(node.name) === normalizeText(name))) return [];
  const label = parent ? `New topic “${name}” in ${parent.path}` : `New subject “${name}”`;
  return [{ label, target: { node: parentId, name } }];
}
