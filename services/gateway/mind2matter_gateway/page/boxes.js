// The editor of a layout's boxes. The viewer shows each change as it is typed.

import { byId, element } from "./dom.js";
import { outline } from "./stage.js";

const COLOURS = ["#c2255c", "#1c4fd6", "#087f3f", "#d9480f", "#7030c0", "#0b7285"];
const RELATIONS = ["on", "inside"];
let layout = null;

const colourOf = (index) => COLOURS[index % COLOURS.length];

export const editedLayout = () => layout;

export function editBoxes(given) {
  layout = structuredClone(given);
  for (const box of layout.objects) delete box.splats; // rows of the old PLY
  byId("box-fields").replaceChildren(...layout.objects.map(fieldsOf));
  draw(false);
}

function draw(reveal) {
  const coloured = layout.objects.map((box, index) => ({ ...box, colour: colourOf(index) }));
  outline(coloured, reveal);
}

function fieldsOf(box, index) {
  const legend = element("legend", { className: "swatch" }, `Box ${index + 1}`);
  legend.style.setProperty("--series", colourOf(index));
  const prompt = element("input", {
    value: box.prompt,
    oninput: () => (box.prompt = prompt.value),
  });
  const lengths = (names, values) =>
    names.map((name, axis) => field(name, number(values, axis, 0.05)));
  return element(
    "fieldset",
    {},
    legend,
    field("Object", prompt, "long"),
    field("Rests", support(box, index), "long"),
    ...lengths(["x", "y", "z"], box.center),
    field("Turn, °", number(box, "yaw", 15)),
    ...lengths(["Width", "Height", "Depth"], box.size),
  );
}

const field = (name, control, className = "") => element("label", { className }, name, control);

/** It shows a rounded value, and leaves the exact one alone until the user types. */
function number(holder, key, step) {
  const input = element("input", { type: "number", step, value: +holder[key].toFixed(3) });
  input.addEventListener("input", () => (holder[key] = input.valueAsNumber));
  return input;
}

function support(box, own) {
  const select = element("select", {}, new Option("where it is put", ""));
  for (const relation of RELATIONS) {
    for (const [index, { prompt }] of layout.objects.entries()) {
      const name = `${relation} box ${index + 1}: ${prompt}`;
      if (index !== own)
        select.add(new Option(name, [relation, index], false, box[relation] === index));
    }
  }
  select.addEventListener("change", () => {
    const [chosen, index] = select.value.split(",");
    for (const relation of RELATIONS) box[relation] = relation === chosen ? Number(index) : null;
  });
  return select;
}

byId("box-fields").addEventListener("input", () => draw(true));
