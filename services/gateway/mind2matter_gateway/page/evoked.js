// The averaged EEG as a chart: one line for each channel, positive up.

import { element } from "./dom.js";

const [WIDTH, HEIGHT] = [320, 230];
const [LEFT, RIGHT, TOP, BOTTOM] = [26, WIDTH - 10, 18, HEIGHT - 20];
const NAMED = 4; // the strongest channels get a colour each; more could not be told apart

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Round numbers from `low` to `high`, at most six. */
function ticks(low, high) {
  const least = (high - low) / 5;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].find((multiple) => multiple * power >= least) * power;
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, index) => +((first + index) * step).toPrecision(6));
}

export function drawEvoked(figure, { times, channels, unit, values }, source) {
  const traces = channels
    .map((name, row) => ({
      name,
      trace: values[row],
      peak: Math.max(...values[row].map(Math.abs)),
    }))
    .sort((one, other) => other.peak - one.peak);
  const reach = 1.05 * traces[0].peak || 1;
  const [start, end] = [times[0], times.at(-1)];
  const x = (time) => LEFT + ((RIGHT - LEFT) * (time - start)) / (end - start);
  const y = (value) => TOP + ((BOTTOM - TOP) * (reach - value)) / (2 * reach);

  const axes = [
    shape("text", { x: LEFT - 6, y: 9, class: "level" }, unit.replace("uV", "µV")),
    ...ticks(-reach, reach).flatMap((value) => [
      shape("path", { d: `M${LEFT} ${y(value)}H${RIGHT}`, class: "rule" }),
      shape("text", { x: LEFT - 6, y: y(value) + 4, class: "level" }, value),
    ]),
    ...ticks(start, end).map((time) => shape("text", { x: x(time), y: HEIGHT - 4 }, `${time} s`)),
  ];
  if (start < 0 && end > 0) {
    axes.push(shape("path", { d: `M${x(0)} ${TOP - 4}V${BOTTOM}`, class: "onset" }));
    axes.push(shape("text", { x: x(0) + 8, y: 9 }, "stimulus"));
  }
  const lines = traces.map(({ name, trace }, rank) => {
    const points = trace.map((value, index) => [x(times[index]), y(value)]).join(" ");
    const line = { points, class: rank < NAMED ? `series-${rank}` : "faint" };
    return shape("polyline", line, shape("title", {}, name));
  });
  const key = traces
    .slice(0, NAMED)
    .map(({ name }, rank) => element("li", { className: `swatch series-${rank}` }, name));
  if (traces.length > NAMED) {
    key.push(element("li", { className: "swatch faint" }, `${traces.length - NAMED} more`));
  }
  const label = `Averaged EEG from ${start.toFixed(1)} to ${end.toFixed(1)} seconds`;
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label };
  figure.replaceChildren(
    shape("svg", frame, ...axes, ...lines.reverse()),
    element("ul", { className: "hint" }, ...key),
    element("figcaption", { className: "hint" }, `Filtered and averaged EEG of ${source}`),
  );
}
