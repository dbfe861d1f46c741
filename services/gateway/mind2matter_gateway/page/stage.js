// What the stage shows: a sentence, a still, the turntable or the 3D viewer.

import { byId } from "./dom.js";

const [text, still, video, canvas] = ["stage-text", "still", "turntable", "canvas"].map(byId);
const [boxToggle, videoToggle] = ["show-boxes", "show-turntable"].map(byId);
let opening = null; // a promise of the viewer, whose scripts are large and load on first need
let viewer = null;
let loading = null;
let boxes = [];

const isOn = (toggle) => toggle.ariaPressed === "true";

function display(chosen) {
  for (const layer of [text, still, video, canvas]) layer.hidden = layer !== chosen;
  video.autoplay = chosen === video && !matchMedia("(prefers-reduced-motion)").matches;
  if (video.autoplay) video.load();
  else video.pause();
}

function clear() {
  loading?.abort();
  byId("viewing").hidden = byId("no-viewer").hidden = true;
}

export function showText(sentence) {
  clear();
  text.textContent = sentence;
  still.removeAttribute("src");
  display(text);
}

export function showStill(url) {
  clear();
  if (still.getAttribute("src") !== url) still.src = url;
  display(still);
}

export async function showFinished({ files, layout }) {
  showStill(files.preview);
  const { signal } = (loading = new AbortController());
  Object.assign(video, { preload: "none", poster: files.preview, src: files.turntable });
  try {
    viewer = await (opening ??= openViewer());
    await viewer.load(files.compact, layout.objects, signal);
    signal.throwIfAborted();
    drawBoxes();
    videoToggle.ariaPressed = false;
    byId("viewing").hidden = false;
    display(canvas);
  } catch (error) {
    if (!signal.aborted) playInstead(error.message);
  }
}

async function openViewer() {
  if (!("viewer" in document.body.dataset)) throw new Error("the server was installed without npm");
  const context = canvas.getContext("webgl2", { antialias: false });
  if (!context) throw new Error("this browser has no WebGL 2");
  const { Viewer } = await import("./viewer.js");
  return new Viewer(canvas, context);
}

function playInstead(reason) {
  byId("viewing").hidden = true;
  byId("no-viewer").hidden = false;
  byId("no-viewer").textContent = `This is a video, since the 3D viewer cannot run: ${reason}.`;
  display(video);
}

function drawBoxes() {
  viewer?.outline(isOn(boxToggle) ? boxes : []);
}

/** Set the boxes that the toggle shows; `reveal` turns it on. */
export function outline(coloured, reveal = false) {
  boxes = coloured;
  if (reveal) boxToggle.ariaPressed = true;
  drawBoxes();
}

boxToggle.addEventListener("click", () => {
  boxToggle.ariaPressed = !isOn(boxToggle);
  drawBoxes();
});
videoToggle.addEventListener("click", () => {
  videoToggle.ariaPressed = !isOn(videoToggle);
  display(isOn(videoToggle) ? video : canvas);
});
byId("reset-view").addEventListener("click", () => viewer.resetView());
canvas.addEventListener("webglcontextlost", () => {
  const reason = "the browser took its WebGL context away; reload the page";
  opening = Promise.reject(new Error(reason));
  opening.catch(() => canvas.hidden || playInstead(reason));
});
