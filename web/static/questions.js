// The questions pane. The displayed question changes only after an action of this user, never by a refresh alone.

import {
  createButton,
  createElement,
  createHint,
  formatCount,
  formatPercentage,
  getElement,
  patchChildren,
} from "./dom.js";
import { createNodeLabel, formatTarget, formatTitle } from "./labels.js";
import { pickNode } from "./node-picker.js";
import { submitEdit } from "./queue.js";
import { getNodes, getOutstandingTargets } from "./selectors.js";
import { getState, setState, watchState } from "./store.js";

/** An answer that follows an asynchronous change of question this closely was meant for the previous question. */
const REACTION_MILLISECONDS = 400;
let replacedAt = -Infinity;
/** The version of this client's last edit other than an answer, until the overview includes it. */
let awaitedVersion = Infinity;

export function mountQuestions() {
  watchState((state) => [state.view === "questions"], showNextQuestion);
  watchState((state) => [state.committedCommands], trackOwnEdits);
  watchState((state) => [state.overview], refreshQuestion);
  watchState((state) => [state.question, getNodes()], renderQuestion);
  watchState((state) => [state.overview], renderEstimate);
}

/** Answer or skip the displayed question. @param {string} shortcut y, r, o or s */
export async function answerQuestion(shortcut) {
  const { question, skippedKeys } = getState();
  if (!question || performance.now() - replacedAt < REACTION_MILLISECONDS) return;
  const { unit, version } = question;
  if (shortcut === "s") {
    setState({ skippedKeys: new Set([...skippedKeys, unit.key]) });
  } else {
    const proposedNode = getNodes().get(shortcut === "y" ? unit.subject : unit.second_subject);
    const target =
      shortcut === "o"
        ? await pickNode(`“${formatTitle(unit)}” belongs in`)
        : proposedNode && { node: proposedNode.id };
    if (!target) return;
    const description = `Answer “${formatTitle(unit)}” with ${formatTarget(target)}`;
    submitEdit({ type: "answer", ...target, keys: [unit.key] }, description, { base_version: version });
  }
  showNextQuestion();
}

function showNextQuestion() {
  const { overview, skippedKeys } = getState();
  const unit = overview.questions.find(({ key }) => !skippedKeys.has(key) && !getOutstandingTargets().has(key));
  setState({ question: unit ? { unit, version: overview.version } : null });
}

/** @param {State} state */
function trackOwnEdits({ committedCommands }) {
  awaitedVersion = committedCommands.findLast(({ edit }) => edit.type !== "answer")?.version ?? awaitedVersion;
}

/** Replace the question after this user's undo, learning or other edit. @param {State} state */
function refreshQuestion({ overview, question }) {
  if (question && overview.version < awaitedVersion) return;
  if (overview.version >= awaitedVersion) awaitedVersion = Infinity;
  showNextQuestion();
  if (question && formatIdentity(question.unit) !== formatIdentity(getState().question?.unit))
    replacedAt = performance.now();
}

/** Return a string that identifies a question and its proposed answers. @param {Unit} [unit] */
function formatIdentity(unit) {
  return [unit?.key, unit?.subject, unit?.second_subject].join("-");
}

/** @param {State} state */
function renderQuestion({ question, pendingCommands }) {
  if (!question) {
    const hint = pendingCommands.length
      ? "More follow once your answers are saved."
      : "Learn, and new ones are chosen.";
    return patchChildren(getElement("question"), [createElement("h2", {}, "No more questions"), createHint(hint)]);
  }
  const { unit } = question;
  const moreButton = createButton("link", () => setState({ detailsKey: unit.key }), "More");
  patchChildren(getElement("question"), [
    createHint("Where does this belong?"),
    createElement("h2", { dir: "auto" }, formatTitle(unit)),
    createElement("p", { id: `opening-${unit.key}`, className: "opening", dir: "auto" }, unit.opening, " ", moreButton),
    getNodes().has(unit.subject) && createChoice("y", createHint("Yes"), createNodeLabel(unit.subject)),
    getNodes().has(unit.second_subject) &&
      createChoice("r", createHint("Runner-up"), createNodeLabel(unit.second_subject)),
    createChoice("o", "Another subject…"),
    createChoice("s", "Skip"),
  ]);
}

/**
 * @param {string} shortcut
 * @param {import("./dom.js").Child[]} label
 */
function createChoice(shortcut, ...label) {
  const keyLabel = createElement("kbd", {}, shortcut.toUpperCase());
  return Object.assign(
    createButton("choice", () => answerQuestion(shortcut), keyLabel, ...label),
    { id: `answer-${shortcut}` },
  );
}

/** @param {State} state */
function renderEstimate({ overview: { estimate, decided_count: decidedCount } }) {
  const [accuracy, low, high] = estimate ? [estimate.accuracy, estimate.low, estimate.high].map(formatPercentage) : [];
  const explanation = estimate
    ? `of the undecided units are in the right subject: between ${low} and ${high}, from ${estimate.answers} answers to random questions.`
    : "Answer about 40 consecutive questions, skipping few, to estimate the accuracy.";
  patchChildren(getElement("estimate"), [
    createElement("h2", {}, estimate ? `About ${accuracy}` : "No estimate yet"),
    estimate && createElement("div", { className: "range", style: `--low: ${low}; --high: ${high}` }),
    createElement("p", { className: "quiet" }, explanation),
    createElement(
      "p",
      {},
      `${formatCount(decidedCount, "unit")} decided. Learn applies the decisions to similar units.`,
    ),
  ]);
}
