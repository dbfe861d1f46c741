// The scene panel: a job as it goes, and the ways to build it again.

import { call, jobPath } from "./api.js";
import { editBoxes, editedLayout } from "./boxes.js";
import { byId, element, onClick, onSubmit } from "./dom.js";
import { showOutcome } from "./outcome.js";
import { showFinished, showStill, showText } from "./stage.js";
import { describeState, doubts, hasEnded, isRetrieved } from "./wording.js";

const problem = byId("scene-problem");
let shown = null;

export const sceneOptions = () => ({ quality: byId("quality").value, seed: +byId("seed").value });

export function showNoScene(reason = "Decode a recording, or write a caption below.") {
  shown = null;
  for (const id of ["working", "outcome", "box-editor", "reference"]) byId(id).hidden = true;
  byId("badges").replaceChildren();
  byId("caption").value = problem.textContent = "";
  byId("build").textContent = "Build";
  showText(reason);
}

export function showScene(job) {
  if (shown?.id !== job.id) showNoScene("");
  else if (hasEnded(shown)) return;
  // A caption that arrives must not overwrite one that the user has begun to type.
  if (!shown?.caption && !byId("caption").value) byId("caption").value = job.caption ?? "";
  shown = job;
  const marks = [...doubts(job), ...(isRetrieved(job.provenance) ? ["Retrieved"] : [])];
  byId("badges").replaceChildren(
    ...marks.map((mark) => element("li", { className: "badge" }, mark)),
  );
  byId("working").hidden = hasEnded(job);
  byId("outcome").hidden = !hasEnded(job);
  byId("build").textContent = job.caption ? "Build again" : "Build";
  byId("progress").value = job.progress;
  showState(describeState(job));
  if (hasEnded(job)) showEnd(job);
  else if (job.preview) showStill(job.preview);
}

export function showState(state) {
  // A screen reader speaks each change, even to the same words.
  if (byId("stage-name").textContent === state) return;
  byId("stage-name").textContent = byId("spoken-state").textContent = state;
}

function showEnd(job) {
  if (job.layout) editBoxes(job.layout);
  byId("box-editor").hidden = !(job.layout && job.caption); // the view route has no caption
  showOutcome(job);
  problem.textContent = job.error?.message ?? "";
  if (job.files) showFinished(job);
  else showText(`${describeState(job)}: there is no scene.`);
  if (job.files?.reference) {
    byId("reference").hidden = false;
    byId("reference").querySelector("img").src = job.files.reference;
  }
}

/** `open` gets each job that the panel submits, and `forget` each id that it deletes. */
export function setUpScene(open, forget) {
  const generate = async (layout) => {
    const body = { caption: byId("caption").value, layout, ...sceneOptions() };
    open(await call("POST", "/generate", body));
    byId("stage").scrollIntoView({ block: "nearest" });
  };
  onSubmit(byId("caption-form"), problem, () => generate(null));
  onSubmit(byId("box-form"), problem, () => generate(editedLayout()));
  onClick(byId("cancel"), problem, () => call("POST", `${jobPath(shown.id)}/cancel`));
  onClick(byId("delete"), problem, async () => {
    const { id } = shown;
    if (!confirm("Delete this scene and its files from the server?")) return;
    await call("DELETE", jobPath(id));
    forget(id);
  });
  showNoScene();
}
