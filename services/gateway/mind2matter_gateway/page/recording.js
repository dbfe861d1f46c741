// The recording panel: the user's files or the example, as the body of a request.

import { call } from "./api.js";
import { attempt, byId, listSentences, onClick, onSubmit } from "./dom.js";
import { exampleModel, fitTo, modelChoices } from "./models.js";
import { sceneOptions } from "./scene.js";
import { count } from "./wording.js";

const problem = byId("recording-problem");
let files = []; // not the input's own: some browsers empty it when the dialog is dismissed
let inspection = null;
let simulated = false;

function upload(fields = {}) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  const facts = { unit: byId("unit").value, sfreq: byId("sfreq").value };
  for (const [name, value] of Object.entries({ ...facts, ...fields })) {
    if (value !== "") body.append(name, value);
  }
  return body;
}

export function inspect() {
  if (!files.length) return;
  inspection?.abort();
  const { signal } = (inspection = new AbortController());
  simulated = false;
  byId("file-names").textContent = files.map(({ name }) => name).join(", ");
  byId("file-summary").textContent = "Reading…";
  listSentences(byId("file-faults"), []);
  return attempt(problem, async () => {
    try {
      describe(await call("POST", "/inspect", upload(), signal));
    } catch (error) {
      if (!signal.aborted) byId("file-summary").textContent = "Not read; the reason is below";
      if (/unit|sfreq/.test(error.code)) byId("file-facts").open = true;
      throw error;
    }
  });
}

function describe(recording) {
  simulated = recording.simulated;
  byId("file-summary").textContent = [
    count(recording.channels.length, simulated ? "simulated channel" : "channel"),
    `${+recording.sfreq.toFixed(1)} Hz`,
    `${Math.round(recording.seconds)} s`,
  ].join(" · ");
  listSentences(byId("file-faults"), recording.faults);
  fitTo(recording);
}

function take(chosen) {
  if (!chosen.length) return;
  files = [...chosen];
  byId("recording-form").classList.add("filled");
  inspect();
}

/** The whole window takes files, since a browser would leave the page for one dropped beside. */
function acceptDrops() {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("awaiting", type === "dragover");
      if (type === "drop") take(event.dataTransfer.files);
    });
  }
}

/** `reconstruct` gets the body of a request, and what is known of where its EEG came from. */
export function setUpRecording(reconstruct) {
  acceptDrops();
  byId("file").addEventListener("change", ({ target }) => {
    take(target.files);
    target.value = ""; // or the same file, once mended, could not be chosen again
  });
  byId("file-facts").addEventListener("change", inspect);
  onSubmit(byId("recording-form"), problem, async () => {
    if (!files.length) throw new Error("Choose a recording first.");
    const name = byId("file-names").textContent;
    await reconstruct(upload({ ...modelChoices(), ...sceneOptions() }), { name, simulated });
  });
  onClick(byId("example"), problem, async () => {
    const model = exampleModel();
    const route = model === modelChoices().model ? modelChoices().route : "caption";
    const body = { ...(await call("GET", "/example")), model, route, ...sceneOptions() };
    await reconstruct(body, { name: "the example", simulated: true });
  });
}
