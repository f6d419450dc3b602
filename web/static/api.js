// HTTP requests to the review server. Paths are relative, so they include the secret of the page's URL.

import { setState } from "./store.js";

const HTTP_FORBIDDEN = 403;
const HTTP_LOCKED = 423;

/** The server is unreachable, or a run holds the lock. The request can be repeated. */
export class TransientError extends Error {}

/**
 * @param {string} path
 * @param {Record<string, string | number | null>} parameters null values are omitted
 * @param {AbortSignal} [signal]
 */
export function getJson(path, parameters, signal) {
  const entries = Object.entries(parameters).flatMap(([name, value]) => (value === null ? [] : [[name, `${value}`]]));
  return sendRequest(`api/${path}?${new URLSearchParams(entries)}`, { signal });
}

/**
 * @param {string} path
 * @param {object} body
 */
export function postJson(path, body) {
  const headers = { "Content-Type": "application/json" };
  return sendRequest(`api/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
}

/**
 * @param {string} url
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function sendRequest(url, options) {
  const response = await fetch(url, options).catch(() => undefined);
  const text = await response?.text().catch(() => undefined);
  options.signal?.throwIfAborted();
  // A server that was restarted on the same port has another secret.
  const isDisconnected = !response || text === undefined || response.status === HTTP_FORBIDDEN;
  setState({ isDisconnected });
  if (isDisconnected) throw new TransientError("The server is unreachable.");
  if (response.ok) return JSON.parse(text);
  const isJson = response.headers.get("Content-Type") === "application/json";
  const message =
    (isJson && JSON.parse(text).error) || `The server failed with HTTP ${response.status}; see its terminal.`;
  throw response.status === HTTP_LOCKED ? new TransientError(message) : new Error(message);
}
