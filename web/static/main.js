// The entry point of the review page. Views render from the store, and every change goes through the command queue.

import { mountDecisions } from "./decisions.js";
import { mountDetails } from "./details.js";
import { mountHeader } from "./header.js";
import { reportFailure, startLoaders } from "./loaders.js";
import { mountQuestions } from "./questions.js";
import { persistQueue, processQueue } from "./queue.js";
import { handleShortcut } from "./shortcuts.js";
import { mountStatus } from "./status.js";
import { mountTree } from "./tree.js";
import { mountUnits } from "./units.js";

persistQueue();
mountHeader();
mountTree();
mountUnits();
mountDetails();
mountQuestions();
mountDecisions();
mountStatus();
addEventListener("keydown", handleShortcut);
addEventListener("unhandledrejection", (event) => reportFailure(event.reason));
startLoaders();
processQueue();
