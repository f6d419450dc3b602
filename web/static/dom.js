// DOM construction and text formatting. Catalog text and names enter the page only as text nodes.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export function getElement(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function getInput(id) {
  return /** @type {HTMLInputElement} */ (getElement(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "style">> & { style?: string }} properties
 * @param {Child[]} children empty values are omitted
 */
export function createElement(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * The second click of a double click is ignored, as it would hit the button that has replaced this one.
 * @param {string} className
 * @param {() => unknown} action
 * @param {Child[]} children
 */
export function createButton(className, action, ...children) {
  return createElement("button", { className, onclick: (event) => event.detail <= 1 && action() }, ...children);
}

/** @param {string} text */
export function createHint(text) {
  return createElement("span", { className: "quiet" }, text);
}

/**
 * Return the button that loads more of a list, if the list is incomplete.
 * @param {Page<unknown>} page
 * @param {() => unknown} loadMore
 */
export function createMoreButton({ items, total }, loadMore) {
  const label = `Show more (${formatNumber(items.length)} of ${formatNumber(total)})`;
  return items.length < total && createButton("link row", loadMore, label);
}

/**
 * Replace only the children that differ, which preserves the scroll position and clicks in progress. The focus moves
 * to the element with the same id. An unchanged child keeps its handlers, so its id must identify what they act on.
 * @param {HTMLElement} parent
 * @param {(Element | false | null | undefined)[]} children
 */
export function patchChildren(parent, children) {
  const focused = document.activeElement;
  const previous = [...parent.children];
  const next = children.filter((child) => !!child);
  next.forEach((child, index) => {
    if (index >= previous.length) parent.append(child);
    else if (!previous[index].isEqualNode(child)) previous[index].replaceWith(child);
  });
  for (const child of previous.slice(next.length)) child.remove();
  if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
}

/** @param {number} value */
export function formatNumber(value) {
  return value.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function formatCount(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} fraction */
export function formatPercentage(fraction) {
  return `${Math.round(100 * fraction)}%`;
}
