// The API key, for servers that ask for one. It lasts as long as the tab.

import { byId, onSubmit } from "./dom.js";

const NAME = "mind2matter-key";

export function authorization() {
  const key = sessionStorage.getItem(NAME);
  return key ? { Authorization: `Bearer ${key}` } : {};
}

export function askForKey() {
  byId("key-form").hidden = false;
  byId("key").focus();
}

/** `connect` is called with each new key, and throws if the server refuses it. */
export function setUpKey(connect) {
  const forget = byId("forget-key");
  forget.hidden = !sessionStorage.getItem(NAME);
  forget.addEventListener("click", () => {
    sessionStorage.removeItem(NAME);
    location.replace("/"); // a fresh page holds nothing that the key gave access to
  });
  onSubmit(byId("key-form"), byId("server-problem"), async () => {
    sessionStorage.setItem(NAME, byId("key").value.trim());
    forget.hidden = false;
    await connect();
    byId("key-form").reset();
    byId("key-form").hidden = true;
  });
}
