// The choice of model, and of what depends on it: the event and the route.

import { call } from "./api.js";
import { byId } from "./dom.js";
import { count, percent } from "./wording.js";

const choice = byId("model");
let models = [];
let recording = null;
let chosenByUser = false;

const chosen = () => models.find(({ name }) => name === choice.value);

/** The example is simulated, so only a model of simulated EEG may read it. */
export function exampleModel() {
  const simulated = models.filter((model) => model.simulated);
  return (simulated.find(({ name }) => name === "demo") ?? simulated[0])?.name;
}

export async function loadModels() {
  const before = choice.value;
  models = await call("GET", "/models");
  choice.replaceChildren(
    ...models.map(({ name }) => new Option(name, name, false, name === before)),
  );
  byId("example").hidden = !exampleModel();
  showModel();
}

/** Offer the events of a recording, as `/inspect` describes it, and a model with its channels. */
export function fitTo(described) {
  recording = described;
  const present = new Set(recording.channels.map((name) => name.toLowerCase()));
  const fits = (model) => model?.input.channels.every((name) => present.has(name.toLowerCase()));
  if (!chosenByUser && !fits(chosen())) choice.value = models.find(fits)?.name ?? choice.value;
  showModel();
}

function showModel() {
  const model = chosen();
  if (!model) return;
  const { accuracy, chance } = model.scores;
  byId("model-summary").textContent =
    `${count(model.labels.length, "label")} from ${count(model.input.channels.length, "channel")}` +
    `${model.simulated ? " of simulated EEG" : ""}. Right on ${percent(accuracy)} of single ` +
    `held-out trials; chance is ${percent(chance)}.`;
  byId("route-field").hidden = !model.routes.includes("view");
  offerEvents(model, recording?.events ?? []);
}

function offerEvents(model, events) {
  const before = byId("event").value;
  const labels = new Map(Object.entries(model.events));
  const options = events.map(({ code, count: trials }) => {
    const label = labels.get(code) ?? code;
    const name = label === code ? code : `${code}: ${label}`;
    return new Option(`${name} (${count(trials, "trial")})`, code, false, code === before);
  });
  if (model.window) options.unshift(new Option(`None: windows of ${model.window} s`, ""));
  else if (events.length > 1) options.unshift(new Option("Choose what was seen", ""));
  byId("event").replaceChildren(...options);
  byId("event-field").hidden = !events.length;
}

export const modelChoices = () => ({
  model: choice.value,
  event: byId("event").value,
  route: byId("route-field").hidden ? "caption" : byId("route").value,
});

choice.addEventListener("change", () => {
  chosenByUser = true;
  showModel();
});
