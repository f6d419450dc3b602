// The footer: the save status, which is derived from the queue, and the alerts.

import { createButton, createElement, formatCount, getElement, patchChildren } from "./dom.js";
import { previewEdit } from "./preview.js";
import { submitEdit } from "./queue.js";
import { getState, setState, watchState } from "./store.js";

export function mountStatus() {
  watchState(
    (state) => [state.pendingCommands, state.isLocked, state.isDisconnected, state.alerts, state.status],
    renderStatus,
  );
}

/** @param {State} state */
function renderStatus(state) {
  const { kind, text } = getStatus(state);
  Object.assign(getElement("status"), { className: kind, textContent: text, title: text });
  getElement("pending").hidden = kind !== "blocked" || !state.pendingCommands.length;
  const items = state.pendingCommands.map(({ description }) => createElement("li", {}, description));
  patchChildren(getElement("pending"), items);
  patchChildren(getElement("alerts"), state.alerts.map(createAlert));
}

/** "Saved" requires an empty queue and no refused command. @param {State} state */
function getStatus({ pendingCommands, isLocked, isDisconnected, alerts, status }) {
  const unsavedText = pendingCommands.length ? `${formatCount(pendingCommands.length, "change")} not saved yet. ` : "";
  const refusedCount = alerts.filter((alert) => alert.command).length;
  if (isDisconnected) {
    return {
      kind: "blocked",
      text: `${unsavedText}The server has stopped or is unreachable. If you restart it, open its new link.`,
    };
  }
  if (isLocked)
    return { kind: "blocked", text: `${unsavedText}A run has locked the result; saving resumes when it ends.` };
  if (pendingCommands.length) return { kind: "busy", text: "Saving…" };
  if (refusedCount) return { kind: "failed", text: `${formatCount(refusedCount, "change")} not saved.` };
  return status.kind === "saved" ? { kind: "saved", text: `Saved. ${status.text}` } : status;
}

/** @param {Alert} alert */
function createAlert({ id, message, command }) {
  const dismissAlert = () => setState({ alerts: getState().alerts.filter((alert) => alert.id !== id) });
  const canRetry = command && !["undo", "redo"].includes(command.edit.type);
  return createElement(
    "div",
    { id: `alert-${id}`, className: "alert bar" },
    createElement("p", {}, command && createElement("b", {}, `Not saved: ${command.description}. `), message),
    canRetry && createButton("plain", () => retryCommand(command, dismissAlert), "Try again"),
    createButton("plain", dismissAlert, "Dismiss"),
  );
}

/**
 * Repeat a refused command on the current version.
 * @param {Command} command
 * @param {() => void} dismissAlert
 */
async function retryCommand({ edit, description, request_id: requestId, is_previewed: isPreviewed }, dismissAlert) {
  if (!isPreviewed) submitEdit(edit, description, { request_id: requestId });
  else if (!(await previewEdit(edit, description))) return;
  dismissAlert();
}
