// The API's values in the page's words.

const STAGES = {
  caption: "Writing the caption",
  reference: "Drawing the view",
  layout: "Placing the boxes",
  objects: "Shaping the objects",
  scene: "Refining the scene",
  files: "Writing the files",
};
const ENDINGS = { succeeded: "Done", failed: "Failed", canceled: "Canceled" };

export const hasEnded = (job) => job.status in ENDINGS;

export function describeState(job) {
  if (job.queue_position) return `Number ${job.queue_position} in the queue`;
  return ENDINGS[job.status] ?? STAGES[job.stage] ?? "Working";
}

/** What a picture of the job must never be shown without. */
export function doubts({ decoding }) {
  return [
    decoding?.simulated && "Simulated EEG",
    decoding?.verdict === "uncertain" && "Best guess",
    decoding?.confounded && "Confounded model",
  ].filter(Boolean);
}

/** Other priors credit assets too, but only start from them or were trained on them. */
export const isRetrieved = (provenance) => provenance?.prior === "exemplar";

/** Rounding must not turn a probability into a certainty. */
export function percent(fraction) {
  if (fraction > 0.99) return ">99%";
  return fraction < 0.01 ? "<1%" : `${Math.round(100 * fraction)}%`;
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
