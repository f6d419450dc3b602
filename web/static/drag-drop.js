// Dragging a node onto another. The drag's own data identifies the node, so a cancelled drag leaves no state.

import { dropNode, moveNode } from "./node-actions.js";
import { getNodes } from "./selectors.js";
import { NO_NODE } from "./store.js";

// The id is part of the media type, because the data itself cannot be read before the drop.
const MEDIA_TYPE_PREFIX = "application/x-microclust-node-";

/**
 * @param {HTMLElement} element
 * @param {number} nodeId
 */
export function enableDrag(element, nodeId) {
  element.draggable = true;
  element.ondragstart = (event) => event.dataTransfer?.setData(`${MEDIA_TYPE_PREFIX}${nodeId}`, `${nodeId}`);
}

/**
 * @param {HTMLElement} element
 * @param {number} targetId NO_NODE for the top level
 */
export function enableDrop(element, targetId) {
  element.ondragover = (event) => {
    if (!getDraggedNode(event, targetId)) return;
    event.preventDefault();
    element.classList.add("over");
  };
  element.ondragleave = () => element.classList.remove("over");
  element.ondrop = (event) => {
    event.preventDefault();
    element.classList.remove("over");
    const node = getDraggedNode(event, targetId);
    const target = getNodes().get(targetId);
    if (node && target) dropNode(node, target);
    else if (node && targetId === NO_NODE) moveNode(node, { node: NO_NODE });
  };
}

/**
 * Return the dragged node, if it can be dropped on the target.
 * @param {DragEvent} event
 * @param {number} targetId
 */
function getDraggedNode(event, targetId) {
  const mediaType = event.dataTransfer?.types.find((type) => type.startsWith(MEDIA_TYPE_PREFIX));
  const node = getNodes().get(Number(mediaType?.slice(MEDIA_TYPE_PREFIX.length)));
  if (!node || node.parent === targetId || getNodes().get(targetId)?.ancestors.includes(node.id)) return undefined;
  return node;
}
