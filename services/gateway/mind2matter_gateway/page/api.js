// Calls to the public API.

import { askForKey, authorization } from "./key.js";

class Refusal extends Error {
  constructor(status, { code, message }) {
    super(message);
    Object.assign(this, { status, code });
  }
}

/** The reply's JSON. A `body` is FormData, or anything that JSON can hold. */
export async function call(method, path, body, signal) {
  const headers = authorization();
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const reply = await fetch(path, { method, headers, body, signal }).catch((error) => {
    if (signal?.aborted) throw error;
    // A browser reports both causes alike.
    const file = body instanceof FormData ? ", or the file has changed since you chose it" : "";
    throw new Error(`The server cannot be reached${file}.`);
  });
  if (reply.ok) return reply.status === 204 ? null : reply.json();
  if (reply.status === 401) askForKey();
  const { error } = await reply.json().catch(() => ({})); // a proxy's own errors are not JSON
  throw new Refusal(reply.status, error ?? { message: `The server answered ${reply.status}.` });
}

export const jobPath = (id) => `/jobs/${encodeURIComponent(id)}`;
