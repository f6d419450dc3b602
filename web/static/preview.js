// The preview dialog. The server keeps the previewed transaction, and accepting it commits exactly that.

import { getJson, postJson } from "./api.js";
import { openDialog } from "./dialogs.js";
import {
  createButton,
  createElement,
  createHint,
  createMoreButton,
  formatCount,
  formatNumber,
  patchChildren,
} from "./dom.js";
import { submitEdit } from "./queue.js";
import { PAGE_SIZE, getState, waitForState } from "./store.js";

/**
 * Show what `edit` would change, and queue it if the user accepts. Return whether the user did.
 * @param {Edit} edit
 * @param {string} description
 */
export async function previewEdit(edit, description) {
  const requestId = crypto.randomUUID();
  /** @type {Preview | undefined} */
  const preview = await openDialog(description, (close) => {
    const body = createElement("div", { className: "preview" });
    loadPreview(body, edit, requestId, close).catch((error) => {
      body.replaceChildren(createElement("p", { className: "warning", role: "alert" }, error.message));
    });
    return [body];
  });
  if (preview)
    submitEdit(edit, description, { request_id: requestId, base_version: preview.version, is_previewed: true });
  return Boolean(preview);
}

/**
 * @param {HTMLElement} body
 * @param {Edit} edit
 * @param {string} requestId
 * @param {(preview: Preview) => void} accept
 */
async function loadPreview(body, edit, requestId, accept) {
  body.replaceChildren(createHint("Waiting until the earlier changes are saved…"));
  await waitForState((state) => !state.pendingCommands.length);
  if (!body.isConnected) return;
  body.replaceChildren(createHint("Computing the preview…"));
  const { clientId, overview } = getState();
  /** @type {Preview} */
  const preview = await postJson("previews", {
    edit,
    request_id: requestId,
    client_id: clientId,
    base_version: overview.version,
  });
  const moveList = createElement("div", { className: "rows", id: "preview-moves" });
  const moveCount = await loadMoves(moveList, requestId, PAGE_SIZE);
  const isHeld = preview.hold_reasons.length > 0;
  const acceptButton = createButton("primary", () => accept(preview), isHeld ? "Accept anyway" : "Accept");
  const content = createElement(
    "div",
    { className: "scroll" },
    ...preview.hold_reasons.map((reason) => createElement("p", { className: "warning" }, reason)),
    ...preview.messages.map((message) => createElement("p", {}, message)),
    !preview.messages.length && "Nothing would change.",
    preview.nodes.length > 0 && createElement("h3", {}, "Subjects and topics, with their unit counts"),
    createElement("div", { className: "rows", id: "preview-nodes" }, ...preview.nodes.map(createNodeRow)),
    moveCount > 0 && createElement("h3", {}, `${formatCount(moveCount, "unit")} would change subject or topic`),
    moveList,
  );
  body.replaceChildren(content, acceptButton);
  if (!isHeld) acceptButton.focus();
}

/** @param {Preview["nodes"][number]} change */
function createNodeRow({ path, size_before: sizeBefore, size_after: sizeAfter }) {
  let tag = "";
  if (sizeBefore === null) tag = "new";
  else if (sizeAfter === null) tag = "removed";
  else if (sizeAfter === 0) tag = "becomes empty";
  return createElement(
    "div",
    { className: "row bar" },
    createElement("bdi", {}, path),
    tag && createElement("span", { className: "tag" }, tag),
    createHint(`${formatNumber(sizeBefore ?? 0)} → ${formatNumber(sizeAfter ?? 0)}`),
  );
}

/**
 * Fill `list` with the first `limit` moves, and return the number of all moves.
 * @param {HTMLElement} list
 * @param {string} requestId
 * @param {number} limit
 */
async function loadMoves(list, requestId, limit) {
  /** @type {Page<UnitMove>} */
  const page = await getJson(`previews/${requestId}/moves`, { limit });
  const rows = page.items.map(({ title, source, target }) =>
    createElement(
      "div",
      { className: "row move" },
      createElement("bdi", {}, title),
      createHint(`${source} → ${target}`),
    ),
  );
  patchChildren(list, [...rows, createMoreButton(page, () => loadMoves(list, requestId, 2 * limit))]);
  return page.total;
}
