// Modal dialogs. Each resolves with the user's choice, or with undefined if it is cancelled.

import { createButton, createElement } from "./dom.js";

/**
 * @template Value
 * @param {string} title
 * @param {(close: (value?: Value) => void) => import("./dom.js").Child[]} createContent
 * @returns {Promise<Value | undefined>}
 */
export function openDialog(title, createContent) {
  return new Promise((resolve) => {
    /** @param {Value} [value] */
    const close = (value) => {
      dialog.close();
      dialog.remove();
      resolve(value);
    };
    const heading = createElement("h2", {}, title);
    const header = createElement("div", { className: "bar" }, heading, createButton("plain", close, "Cancel"));
    const dialog = createElement(
      "dialog",
      { ariaLabel: title, oncancel: () => close() },
      header,
      ...createContent(close),
    );
    document.body.append(dialog);
    dialog.showModal();
    /** @type {HTMLElement | null} */ (dialog.querySelector("input, .primary"))?.focus();
  });
}

/**
 * @param {string} title
 * @param {string} hint
 * @param {string} buttonLabel
 * @returns {Promise<string | undefined>}
 */
export function promptText(title, hint, buttonLabel) {
  return openDialog(title, (close) => {
    const input = createElement("input", { ariaLabel: title, dir: "auto" });
    const submit = () => input.value.trim() && close(input.value.trim());
    input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      submit();
    };
    return [input, createElement("p", { className: "quiet" }, hint), createButton("primary", submit, buttonLabel)];
  });
}
