// The JSON of the server (_views.py, _commands.py) and the state of the page.

interface TreeNode {
  id: number;
  parent: number;
  name: string;
  size: number;
  terms: string;
  colour: string;
}

/** A node with the pending commands applied. `ancestors` runs from its subject to the node itself. */
interface DisplayedNode extends TreeNode {
  path: string;
  ancestors: number[];
}

interface Unit {
  key: number;
  id: string;
  title: string;
  opening: string;
  link: string;
  course: string;
  words: string;
  note: string;
  node: number;
  subject: number;
  second_subject: number;
  confidence: number;
  is_decided: boolean;
}

interface UnitDetails extends Unit {
  description: string;
  transcript: string;
  similar: Unit[];
}

interface Overview {
  name: string;
  revision: string;
  version: number;
  unit_count: number;
  unassigned_count: number;
  decided_count: number;
  edit_count: number;
  nodes: TreeNode[];
  questions: Unit[];
  estimate: { accuracy: number; low: number; high: number; answers: number } | null;
}

/** The first items of a list of `total` items. */
interface Page<Item> {
  total: number;
  items: Item[];
}

/** `node` is a node id, NO_NODE for the unassigned units, or null for all units. */
interface UnitFilter {
  node: number | null;
  query: string;
}

interface JournalEntry {
  version: number;
  command: string;
  messages: string[];
  /** Of the first units that it decided. */
  titles?: string;
}

interface UnitMove {
  title: string;
  source: string;
  target: string;
}

interface Preview {
  version: number;
  messages: string[];
  hold_reasons: string[];
  nodes: { path: string; size_before: number | null; size_after: number | null }[];
}

/** An existing node, or with `name` a new child of that node. */
interface Target {
  node: number;
  name?: string;
}

type Edit =
  | { type: "rename"; node: number; name: string }
  | { type: "merge"; node: number; nodes: number[] }
  | { type: "split"; node: number; into: number | string[] }
  | { type: "delete"; node: number }
  | ({ type: "move" | "answer"; nodes?: number[]; keys?: number[] } & Target)
  | { type: "clear"; keys: number[] }
  | { type: "revert"; version: number }
  | { type: "learn" | "slugs" | "undo" | "redo" };

/** An edit on its way to the server. */
interface Command {
  edit: Edit;
  description: string;
  /** The idempotency key: the server commits it at most once. */
  request_id: string;
  /** The version of the result that the user saw. */
  base_version: number;
  /** Commit the transaction that was previewed under `request_id`. */
  is_previewed: boolean;
}

/** A message that stays until it is dismissed. `command` is set if the server refused it. */
interface Alert {
  id: string;
  message: string;
  command?: Command;
}

type View = "tree" | "units" | "questions" | "decisions";

interface State {
  // Server data
  overview: Overview;
  unitPage: (Page<Unit> & { filter: UnitFilter }) | null;
  unitDetails: UnitDetails | null;
  editPage: Page<JournalEntry> | null;
  decidedPage: Page<Unit> | null;

  // Commands
  clientId: string;
  pendingCommands: Command[];
  /** Acknowledged commands that `overview` does not include yet. */
  committedCommands: (Command & { version: number })[];
  undoVersions: number[];
  redoVersions: number[];
  isLocked: boolean;
  isDisconnected: boolean;
  alerts: Alert[];
  status: { kind: "" | "saved" | "notice"; text: string };

  // Navigation
  view: View;
  nodeId: number | null;
  expandedIds: ReadonlySet<number>;
  renamedId: number | null;
  treeFilter: string;
  treeOrder: "size" | "name";
  query: string;
  isSearchScoped: boolean;
  unitLimit: number;
  decisionLimit: number;
  detailsKey: number | null;
  /** `node` is the node in whose list all of `keys` were selected, or else null. */
  selection: { keys: ReadonlySet<number>; node: number | null };
  /** The displayed question, with the version of the result that it is from. */
  question: { unit: Unit; version: number } | null;
  skippedKeys: ReadonlySet<number>;
}
