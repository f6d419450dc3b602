// Loading the server's data into the store: the overview by polling, and the lists whenever their parameters change.

import { TransientError, getJson } from "./api.js";
import { NO_NODE, addAlert, getState, setState, waitForState, watchState } from "./store.js";

const POLL_MILLISECONDS = 1000;

export function startLoaders() {
  pollOverview();
  watchResource(
    (state) => [isUnitListShown(state), state.query, getUnitFilter(state).node, state.unitLimit],
    async (state, signal) => {
      if (!isUnitListShown(state)) return {};
      const filter = getUnitFilter(state);
      return { unitPage: { ...(await getJson("units", { ...filter, limit: state.unitLimit }, signal)), filter } };
    },
  );
  watchResource(
    (state) => [state.detailsKey],
    async ({ detailsKey }, signal) => ({
      unitDetails: detailsKey === null ? null : await getJson(`units/${detailsKey}`, {}, signal),
    }),
  );
  watchResource(
    (state) => [state.view === "decisions", state.decisionLimit],
    async ({ view, decisionLimit }, signal) => {
      if (view !== "decisions") return { editPage: null, decidedPage: null };
      const { edits, units } = await getJson("decisions", { limit: decisionLimit }, signal);
      return { editPage: edits, decidedPage: units };
    },
  );
}

/** @param {State} state */
function isUnitListShown({ view }) {
  return view === "units" || view === "tree";
}

/** @param {State} state */
function getUnitFilter({ nodeId, query, isSearchScoped }) {
  return { node: query && !isSearchScoped ? null : nodeId, query };
}

/**
 * Call `load` when the dependencies or the overview change, or the server is reachable again. The latest call wins.
 * @param {(state: State) => unknown[]} getDependencies
 * @param {(state: State, signal: AbortSignal) => Promise<Partial<State>>} load
 */
function watchResource(getDependencies, load) {
  let controller = new AbortController();
  watchState(
    (state) => [state.overview, state.isDisconnected, ...getDependencies(state)],
    async (state) => {
      controller.abort();
      const { signal } = (controller = new AbortController());
      if (state.overview.version < 0 || state.isDisconnected) return;
      try {
        const changes = await load(state, signal);
        if (!signal.aborted) setState(changes);
      } catch (error) {
        if (!signal.aborted) reportFailure(error);
      }
    },
  );
}

/** Load the overview after each commit, and periodically for the changes of runs and other clients. */
async function pollOverview() {
  for (;;) {
    const isLoaded = await loadOverview().then(() => true, reportFailure);
    await waitForState((state) => Boolean(isLoaded && state.committedCommands.length), POLL_MILLISECONDS);
  }
}

async function loadOverview() {
  const { overview: previous, clientId, committedCommands: includedCommands } = getState();
  const parameters = { known_revision: previous.revision, known_version: previous.version, client_id: clientId };
  /** @type {{ overview: Overview | null, is_changed_by_others: boolean, notes: string[] }} */
  const reply = await getJson("overview", parameters);
  reply.notes.forEach(addAlert);
  const state = getState();
  const overview = reply.overview ?? previous;
  const hasNode =
    state.nodeId === NO_NODE ? overview.unassigned_count > 0 : overview.nodes.some(({ id }) => id === state.nodeId);
  const committedCommands = state.committedCommands.filter(
    (command) => command.version > overview.version && !includedCommands.includes(command),
  );
  if (!reply.overview && committedCommands.length === state.committedCommands.length) return;
  setState({ overview, committedCommands, nodeId: hasNode ? state.nodeId : null });
  if (reply.is_changed_by_others && previous.version >= 0) {
    const ownText =
      state.committedCommands.length && state.status.kind === "saved" ? `Saved. ${state.status.text} ` : "";
    setState({
      status: { kind: "notice", text: `${ownText}A run or another client changed the result; the page is up to date.` },
    });
  }
}

/** The status line reports transient errors. @param {unknown} error */
export function reportFailure(error) {
  if (!(error instanceof TransientError)) addAlert(error instanceof Error ? error.message : String(error));
}
