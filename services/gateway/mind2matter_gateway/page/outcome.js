// Under a finished scene: what made it, whom to credit, and its files.

import { byId, element, listSentences } from "./dom.js";

const FILES = {
  ply: "Splats",
  compact: "Compressed splats",
  turntable: "Video",
  preview: "Picture",
  reference: "Decoded view",
};

export function showOutcome({ provenance, files, layout }) {
  listSentences(byId("credits"), provenance ? credits(provenance) : []);
  const links = Object.entries(files ?? {}).map(([kind, href]) => {
    const object = layout.objects[kind.replace("object_", "")];
    const name = FILES[kind] ?? (object ? `Only the ${object.prompt}` : kind);
    return element("li", {}, element("a", { href, download: "" }, name));
  });
  byId("downloads").replaceChildren(...links);
}

function credits({ prior, sources, notes, quality, seed, model }) {
  const assets = sources.map(({ name, author, licence }) => `“${name}” by ${author} (${licence})`);
  const made = `${model ? `Model ${model}, prior` : "Prior"} ${prior}, ${quality} quality, seed ${seed}.`;
  const retrieved = `Retrieved from the library and fitted with splats: ${assets.join("; ")}.`;
  return [...(assets.length ? [retrieved] : []), ...notes, made];
}
