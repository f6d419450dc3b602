// The queue of pending commands. They are sent one at a time, and each stays queued until it is committed or refused.

import { TransientError, postJson } from "./api.js";
import { getState, setState, waitForState } from "./store.js";

const RETRY_MILLISECONDS = 500;
const STORAGE_KEY = `commands:${location.pathname}`;

/**
 * Queue an edit. An action that opens a dialog passes the `base_version` from before the dialog.
 * @param {Edit} edit
 * @param {string} description names the edit while it is not saved
 * @param {Partial<Command>} [overrides]
 */
export function submitEdit(edit, description, overrides) {
  const { overview, pendingCommands } = getState();
  const defaults = { request_id: crypto.randomUUID(), base_version: overview.version, is_previewed: false };
  setState({ pendingCommands: [...pendingCommands, { ...defaults, ...overrides, edit, description }] });
}

/** Send commands for the lifetime of the page. */
export async function processQueue() {
  for (;;) {
    await waitForState((state) => state.pendingCommands.length > 0);
    await sendCommand(getState().pendingCommands[0]);
  }
}

/**
 * Keep the queue and the undo history across a reload. They are stored only while the page is unloaded,
 * because a duplicated tab gets a copy of the session storage and must be another client.
 */
export function persistQueue() {
  setState(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}"));
  sessionStorage.removeItem(STORAGE_KEY);
  addEventListener("pageshow", () => sessionStorage.removeItem(STORAGE_KEY));
  addEventListener("pagehide", () => {
    const { clientId, pendingCommands, undoVersions, redoVersions, alerts } = getState();
    sessionStorage.setItem(
      STORAGE_KEY,
      JSON.stringify({ clientId, pendingCommands, undoVersions, redoVersions, alerts }),
    );
  });
  addEventListener("beforeunload", (event) => {
    if (getState().pendingCommands.length) event.preventDefault();
  });
}

/** @param {Command} command the head of the queue */
async function sendCommand(command) {
  const edit = resolveEdit(command.edit);
  try {
    const body = { ...command, edit, client_id: getState().clientId };
    finishCommand(command, edit ? await postJson("commands", body) : null);
  } catch (error) {
    if (error instanceof TransientError) {
      setState({ isLocked: !getState().isDisconnected });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    } else {
      finishCommand(command, null, /** @type {Error} */ (error));
    }
  }
}

/**
 * Turn an undo or a redo into the revert of one of this client's own commits, or null if there is none.
 * That version is known only once the commands before it are acknowledged.
 * @param {Edit} edit
 * @returns {Edit | null}
 */
function resolveEdit(edit) {
  if (edit.type !== "undo" && edit.type !== "redo") return edit;
  const version = getState()[`${edit.type}Versions`].at(-1);
  return version === undefined ? null : { type: "revert", version };
}

/**
 * Remove the head of the queue.
 * @param {Command} command
 * @param {JournalEntry | null} entry null if nothing was committed
 * @param {Error} [error] why the server refused it
 */
function finishCommand(command, entry, error) {
  const state = getState();
  /** @type {Partial<State>} */
  const changes = { pendingCommands: state.pendingCommands.slice(1), isLocked: false };
  if (entry) {
    changes.committedCommands = [...state.committedCommands, { ...command, version: entry.version }];
    changes.status = { kind: "saved", text: entry.messages.join(" ") };
  } else if (error) {
    changes.alerts = [...state.alerts, { id: command.request_id, message: error.message, command }];
    changes.status = { kind: "", text: "" };
  } else {
    changes.status = { kind: "", text: `${command.description}: nothing changed.` };
  }
  setState({ ...changes, ...updateHistory(state, command.edit.type, entry ? [entry.version] : []) });
}

/**
 * Return the undo and redo stacks after a command. A refused undo is dropped, so that earlier edits stay reachable.
 * @param {State} state
 * @param {Edit["type"]} type
 * @param {number[]} committed the version that the command committed, if any
 */
function updateHistory({ undoVersions, redoVersions }, type, committed) {
  if (type === "undo")
    return { undoVersions: undoVersions.slice(0, -1), redoVersions: [...redoVersions, ...committed] };
  if (type === "redo")
    return { undoVersions: [...undoVersions, ...committed], redoVersions: redoVersions.slice(0, -1) };
  return committed.length ? { undoVersions: [...undoVersions, ...committed], redoVersions: [] } : {};
}
