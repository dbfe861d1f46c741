// Under a finished scene: what made it, whom to credit, and its files.

import { call, jobPath } from "./api.js";
import { attempt, byId, element, listSentences } from "./dom.js";
import { isRetrieved } from "./wording.js";

const FILES = {
  ply: "Splats",
  compact: "Compressed splats",
  turntable: "Video",
  preview: "Picture",
  reference: "Decoded view",
};

export function showOutcome({ id, provenance, files, layout }) {
  listSentences(byId("credits"), provenance ? credits(provenance) : []);
  const links = Object.entries(files ?? {}).map(([kind, href]) => {
    const object = layout.objects[kind.replace("object_", "")];
    const name = FILES[kind] ?? (object ? `Only the ${object.prompt}` : kind);
    const onclick = (event) => {
      event.preventDefault();
      attempt(byId("scene-problem"), () => download(id, kind));
    };
    return element("li", {}, element("a", { href, download: "", onclick }, name));
  });
  byId("downloads").replaceChildren(...links);
}

/** By a fresh URL, since a signed one expires while the tab stays open. */
async function download(id, kind) {
  const { files } = await call("GET", jobPath(id));
  element("a", { href: files[kind], download: "" }).click();
}

function credits(provenance) {
  const { prior, sources, notes, quality, seed, model } = provenance;
  const assets = sources.map(({ name, author, licence }) => `“${name}” by ${author} (${licence})`);
  const made = `${model ? `Model ${model}, prior` : "Prior"} ${prior}, ${quality} quality, seed\u00a0${seed}.`;
  const use = isRetrieved(provenance)
    ? "Retrieved from the library and fitted with splats"
    : "Draws on";
  return [...(assets.length ? [`${use}: ${assets.join("; ")}.`] : []), ...notes, made];
}
