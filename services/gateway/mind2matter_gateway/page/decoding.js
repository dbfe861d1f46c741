// The decoding panel: what the EEG tells, and the reasons to doubt it.

import { byId, element, listSentences } from "./dom.js";
import { drawEvoked } from "./evoked.js";
import { count, percent } from "./wording.js";

const VERDICTS = { decoded: "Decoded", uncertain: "Best guess", no_response: "No response" };
const SHOWN = 5; // labels; the others share a row
const INVITATION = byId("no-decoding").textContent;

/** `result` is a job or null. Only the tab that sent the EEG has its `evoked` and `source`. */
export function showDecoding(result) {
  const { decoding, warnings = [], evoked, source } = result ?? {};
  byId("no-decoding").hidden = Boolean(decoding);
  byId("no-decoding").textContent = result
    ? "This scene comes from a caption, not from EEG."
    : INVITATION;
  byId("reading").hidden = !decoding;
  byId("evoked").hidden = !evoked;
  listSentences(byId("warnings"), warnings);
  if (evoked) drawEvoked(byId("evoked"), evoked, source);
  if (decoding) showReading(decoding);
}

function showReading({ labels, verdict, epochs_used, epochs_dropped }) {
  // The probabilities assume that something was seen, so without a response they mean nothing.
  const seen = verdict !== "no_response";
  byId("best-label").textContent = seen ? labels[0].label : "Nothing";
  byId("verdict").textContent = VERDICTS[verdict];
  byId("verdict").className = `badge ${verdict}`;
  byId("evidence").textContent =
    `From ${count(epochs_used, "epoch")}` + (epochs_dropped ? `; ${epochs_dropped} left out` : "");
  byId("labels").replaceChildren(...(seen ? shortened(labels).map(bar) : []));
}

function shortened(labels) {
  if (labels.length <= SHOWN + 1) return labels;
  const rest = labels.slice(SHOWN);
  const probability = rest.reduce((sum, other) => sum + other.probability, 0);
  return [...labels.slice(0, SHOWN), { label: `${rest.length} others`, probability }];
}

function bar({ label, probability }) {
  const length = element("span", { className: "bar" });
  length.style.setProperty("--share", probability);
  return element(
    "li",
    {},
    element("span", {}, label),
    length,
    element("span", {}, percent(probability)),
  );
}
