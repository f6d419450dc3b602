// The single state store. State is immutable: `setState` replaces fields, and watchers render or load from them.

export const NO_NODE = -1;
export const PAGE_SIZE = 100;

/** @type {State} */
let state = {
  overview: {
    name: "",
    revision: "",
    version: -1,
    unit_count: 0,
    unassigned_count: 0,
    decided_count: 0,
    edit_count: 0,
    nodes: [],
    questions: [],
    estimate: null,
  },
  unitPage: null,
  unitDetails: null,
  editPage: null,
  decidedPage: null,

  clientId: crypto.randomUUID(),
  pendingCommands: [],
  committedCommands: [],
  undoVersions: [],
  redoVersions: [],
  isLocked: false,
  isDisconnected: false,
  alerts: [],
  status: { kind: "", text: "" },

  view: matchMedia("(max-width: 52rem)").matches ? "tree" : "units",
  nodeId: null,
  expandedIds: new Set(),
  renamedId: null,
  treeFilter: "",
  treeOrder: "size",
  query: "",
  isSearchScoped: false,
  unitLimit: PAGE_SIZE,
  decisionLimit: PAGE_SIZE,
  detailsKey: null,
  selection: { keys: new Set(), node: null },
  question: null,
  skippedKeys: new Set(),
};

/** @type {Set<() => void>} */
const listeners = new Set();

export function getState() {
  return state;
}

/** @param {Partial<State>} changes */
export function setState(changes) {
  state = { ...state, ...changes };
  for (const listener of listeners) listener();
}

/**
 * Return a function of the state that calls `compute` only if one of the dependencies has changed.
 * @template Value
 * @param {(state: State) => unknown[]} getDependencies
 * @param {(state: State) => Value} compute
 * @returns {() => Value}
 */
export function createSelector(getDependencies, compute) {
  /** @type {unknown[] | undefined} */
  let previous;
  /** @type {Value} */
  let value;
  return () => {
    const dependencies = getDependencies(state);
    if (!previous?.every((dependency, index) => dependency === dependencies[index])) {
      previous = dependencies;
      value = compute(state);
    }
    return value;
  };
}

/**
 * Call `callback` now, and whenever one of the dependencies changes.
 * @param {(state: State) => unknown[]} getDependencies
 * @param {(state: State) => void} callback
 */
export function watchState(getDependencies, callback) {
  const listener = createSelector(getDependencies, callback);
  listeners.add(listener);
  listener();
}

/**
 * Resolve once `predicate` holds, or after the timeout.
 * @param {(state: State) => boolean} predicate
 * @param {number} [timeoutMilliseconds]
 * @returns {Promise<void>}
 */
export function waitForState(predicate, timeoutMilliseconds) {
  return new Promise((resolve) => {
    const finish = () => {
      listeners.delete(listener);
      resolve();
    };
    const listener = () => predicate(state) && finish();
    if (timeoutMilliseconds) setTimeout(finish, timeoutMilliseconds);
    listeners.add(listener);
    listener();
  });
}

/** Show `message` until it is dismissed. @param {string} message */
export function addAlert(message) {
  if (state.alerts.some((alert) => alert.message === message)) return;
  setState({ alerts: [...state.alerts, { id: crypto.randomUUID(), message }] });
}
