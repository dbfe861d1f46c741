"""The report's figures, each as an SVG data URL."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from mind2matter.eeg.spec import InputSpec
from mind2matter_cli.evaluation.held_out import HeldOut
from mind2matter_cli.evaluation.report import MODEL, DecodingReport, Estimate

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,  # a label with dollar signs is text
    "svg.hashsalt": "report",  # the same report gives the same bytes
}
MOST_CHANNELS, MOST_CURVES, MOST_NAMED, MOST_PICTURES = 4, 10, 40, 8

Pictures = dict[str, list[Image.Image | None]]  # a row of them under each name


def draw_figures(
    held: HeldOut, spec: InputSpec, decoding: DecodingReport | None, pictures: Pictures
) -> dict[str, str]:
    with matplotlib.rc_context(STYLE):
        figures = {"evoked": _evoked(held, spec)}
        if decoding:
            figures["confusion"] = _confusion(decoding)
            figures["pools"] = _pools(decoding)
            figures["reliability"] = _reliability(decoding)
        if pictures:
            figures["scenes"] = _gallery(pictures)
        return {name: _data_url(figure) for name, figure in figures.items()}


def _evoked(held: HeldOut, spec: InputSpec) -> Figure:
    """The commonest labels, on the channels where they differ most."""
    labels = held.labels
    names, counts = np.unique(labels, return_counts=True)
    names = names[np.argsort(-counts, kind="stable")[:MOST_CURVES]]
    groups = [_without_blinks(held.windows[labels == name]) for name in names]
    means = np.array([group.mean(0) for group in groups])
    errors = np.array([group.std(0) / np.sqrt(len(group)) for group in groups])
    contrast = means.var(0).mean(1) / np.square(errors).mean((0, 2)).clip(1e-12)
    channels = np.sort(np.argsort(-contrast, kind="stable")[:MOST_CHANNELS])

    figure = Figure((9.6, 2.9))
    panels = figure.subplots(1, len(channels), sharey=True, squeeze=False)[0]
    times = 1000 * spec.times
    for axes, channel in zip(panels, channels, strict=True):
        axes.axhline(0, color="0.8", linewidth=0.6)
        axes.axvline(0, color="0.8", linewidth=0.6)
        lines = []
        for mean, error in zip(means[:, channel], errors[:, channel], strict=True):
            lines += axes.plot(times, mean, linewidth=1.1)
            axes.fill_between(times, mean - error, mean + error, alpha=0.15, linewidth=0)
        axes.set(title=spec.channels[channel], xlabel="ms")
    panels[0].set_ylabel(spec.unit.replace("uV", "µV"))
    figure.legend(lines, [name[:20] for name in names], loc="outside right center")
    return figure


def _without_blinks(windows: np.ndarray) -> np.ndarray:
    swings = np.ptp(windows, axis=2).max(1)
    return windows[swings <= 2 * np.median(swings)]


def _confusion(decoding: DecodingReport) -> Figure:
    counts = np.array(decoding.confusion)
    shares = counts / counts.sum(1, keepdims=True).clip(1)
    side = 4.6 if len(counts) <= 12 else 8
    figure = Figure((side, side - 0.6))
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    figure.colorbar(image, shrink=0.7, label="Share of the shown label")
    if len(counts) <= MOST_NAMED:
        names = [label[:20] for label in decoding.labels]
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(names)), names, **(slant if len(names) > 3 else {}))
        axes.set_yticks(range(len(names)), names)
    if len(counts) <= 12:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count or ""), ha="center", va="center", color=colour)
    axes.set(xlabel="Decoded", ylabel="Shown")
    return figure


def _pools(decoding: DecodingReport) -> Figure:
    figure = Figure((4.6, 4))
    axes = figure.subplots()
    sizes = np.array(list(decoding.pools))
    for place, name in enumerate(decoding.single_trials["accuracy"]):
        estimates = [scores["accuracy"][name] for scores in decoding.pools.values()]
        emphasis = 1 if name == MODEL else 0.55
        axes.errorbar(
            sizes * 1.04**place, *_bars(estimates), fmt="o-", ms=4, alpha=emphasis, label=name
        )
    axes.axhline(decoding.chance, color="0.4", linestyle=":", label="chance")
    axes.set(xscale="log", xlabel="Trials pooled", ylabel="Accuracy", ylim=(-0.02, 1.02))
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _reliability(decoding: DecodingReport) -> Figure:
    figure = Figure((4.6, 4))
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.4", linestyle=":", label="calibrated")
    confidences = [each.confidence for each in decoding.reliability]
    accuracies = [each.accuracy for each in decoding.reliability]
    axes.errorbar(confidences, *_bars(accuracies), fmt="o", ms=4, label=MODEL)
    axes.set(xlabel="Probability of the decoded label", ylabel="Share right")
    axes.legend()
    return figure


def _gallery(pictures: Pictures) -> Figure:
    figure = Figure((9.6, 1.15 * len(pictures)))
    grid = figure.subplots(len(pictures), MOST_PICTURES, squeeze=False)
    for axes in grid.flat:
        axes.set(xticks=[], yticks=[], frame_on=False)
    for row, (name, images) in zip(grid, pictures.items(), strict=True):
        row[0].set_ylabel(name)
        for axes, image in zip(row, images, strict=False):
            if image:
                axes.imshow(image, interpolation="none")
    return figure


def _bars(estimates: Sequence[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates], float).T
    return values, np.abs([values - lows, highs - values])


def _data_url(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
