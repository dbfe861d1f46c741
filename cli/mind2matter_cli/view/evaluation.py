"""One run of `evaluate --route view`, from its flags to a report."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import Tensor

from mind2matter.eeg.stimuli import Stimulus, read_stimuli
from mind2matter.errors import InputError
from mind2matter.model_folder import model_name, read_card
from mind2matter.schemas.scene import Quality
from mind2matter.view_folder import ViewCard, no_view_route, read_view_card, routes
from mind2matter_cli.configuration import configure
from mind2matter_cli.evaluation.captions import choose_pools
from mind2matter_cli.evaluation.held_out import HeldOut
from mind2matter_cli.evaluation.report import Scores
from mind2matter_cli.evaluation.session import read_held_out, unused_folder
from mind2matter_cli.progress import show_progress
from mind2matter_cli.view.contestants import Contestant, ViewContestant, caption_route
from mind2matter_cli.view.judge import Judge, colour_error, colour_name, framed, image_of, ssim
from mind2matter_cli.view.paper_metrics import PaperMetrics
from mind2matter_cli.view.report import ViewReport, add_column, add_figure, write_report
from mind2matter_cli.view.scene_scores import SIDES, THINNEST, SceneScorer, renders
from mind2matter_encoder.training.fitter import Progress
from mind2matter_splatter.view.builder import ViewBuilder
from mind2matter_splatter.view.pictures import picture_fingerprint

SEEN, UNSEEN, SHUFFLED = "Pictures seen in training", "Pictures held out", "Shuffled EEG"
FULL, NO_REGION, CAPTION = "View route", "No region loss", "Caption route"
VIEWS = 100
SHOWN = 12  # examples on a sheet

Sheet = list[list[Tensor]]


@dataclass(frozen=True)
class Case:
    """Viewings of one stimulus."""

    windows: np.ndarray
    stimulus: Stimulus
    unit: int


def evaluate_view_route(args: argparse.Namespace) -> None:
    settings, rng = configure(args), np.random.default_rng(args.seed)
    card, held = _read(args, rng)
    pools = choose_pools(held, args.pool, args.views or VIEWS, rng)
    cases = _cases(held, held.windows, pools)
    seen = {s: picture_fingerprint(image_of(s)) in card.pictures for s in held.stimuli}
    conditions = {
        SEEN: [case for case in cases if seen[case.stimulus]],
        UNSEEN: [case for case in cases if not seen[case.stimulus]],
        SHUFFLED: _cases(held, rng.permutation(held.windows), pools),
    }
    listed = read_stimuli(args.stimuli).values() if args.stimuli else []
    judge = Judge([*held.stimuli, *(stimulus for stimulus in listed if stimulus.image)])
    quality: Quality = args.quality or "draft"
    builder, options = ViewBuilder(settings), (quality, args.seed)
    paper = PaperMetrics(builder.features, settings.device) if args.paper_metrics else None

    full = ViewContestant.load(args.folder, builder, *options)
    drawers = {name: (full, own) for name, own in conditions.items() if own}
    contestants: dict[str, Contestant] = {FULL: full}
    if args.ablations:
        contestants |= full.ablations()
    if args.no_region_model:
        contestants[NO_REGION] = other = ViewContestant.load(
            args.no_region_model, builder, *options
        )
        for name, (_, own) in list(drawers.items())[:-1]:
            drawers[f"{name}, {NO_REGION.lower()}"] = other, own
    if args.compare:
        contestants[CAPTION] = caption_route(args.folder, settings, *options)

    out = args.out or unused_folder()
    out.mkdir(parents=True, exist_ok=True)
    notes = list(held.notes)
    if held.confounded:
        notes.append("Confounded: training and test trials share blocks, so it may read drift.")
    with show_progress() as progress:
        views, drawn = _score_views(drawers, judge, paper, progress)
        scenes, built = _score_scenes(
            contestants, _varied(cases)[: args.scenes], judge, paper, notes, progress
        )
    report = ViewReport(
        model=model_name(args.folder),
        simulated=held.simulated,
        confounded=held.confounded,
        runs=held.run_names,
        pool=args.pool,
        seed=args.seed,
        judge=judge.name,
        labels=len({stimulus.label.casefold() for stimulus in judge.stimuli}),
        notes=notes,
        views=views,
        scenes=scenes,
    )
    print(write_report(report, {"views.png": drawn, "scenes.png": built}, out))
    print(f"Wrote {out / 'report.md'}, with report.json and the pictures beside it.")


def _read(args: argparse.Namespace, rng: np.random.Generator) -> tuple[ViewCard, HeldOut]:
    if args.views is not None and args.views < max(args.scenes, 1):
        raise InputError(
            "bad_option", f"--views is {args.views}; give 1 or more, and as many as --scenes."
        )
    if (args.ablations or args.compare) and not args.scenes:
        raise InputError("bad_option", "--ablations and --compare need --scenes N.")
    if args.clip_lpips:
        raise InputError("bad_option", "With --route view, --paper-metrics gives LPIPS.")
    model = read_card(args.folder)
    cards = [_view_card(folder) for folder in (args.folder, args.no_region_model) if folder]
    if any(other.recipe.region_weight or other.input != model.input for other in cards[1:]):
        raise InputError(
            "bad_option",
            f"--no-region-model {args.no_region_model} must be trained on the same input, with "
            "--region-weight 0.",
        )
    runs = [*model.runs, *(run for card in cards for run in card.runs)]
    held = read_held_out(args, model.model_copy(update={"runs": runs}), rng)
    if not all(stimulus.image for stimulus in held.stimuli):
        raise InputError(
            "bad_stimuli", "--route view needs --stimuli TABLE with an image for every stimulus."
        )
    return cards[0], held


def _view_card(folder: Path) -> ViewCard:
    if "view" not in routes(folder):
        raise no_view_route(model_name(folder))
    return read_view_card(folder)


def _cases(held: HeldOut, windows: np.ndarray, pools: np.ndarray) -> list[Case]:
    return [
        Case(windows[rows], held.stimuli[held.shown[rows[0]]], held.units[rows[0]])
        for rows in pools
    ]


def _varied(cases: list[Case]) -> list[Case]:
    """One case of each label, then a second of each, and so on."""
    labels = [case.stimulus.label for case in cases]
    turns = [labels[:place].count(label) for place, label in enumerate(labels)]
    return [cases[place] for place in np.argsort(turns, kind="stable")]


def _score_views(
    drawers: Mapping[str, tuple[ViewContestant, list[Case]]],
    judge: Judge,
    paper: PaperMetrics | None,
    progress: Progress,
) -> tuple[Scores, Sheet]:
    """The sheet has two rows for each column of the table: stimuli, and their views."""
    table: Scores = {}
    sheet: Sheet = []
    for column, (name, (drawer, cases)) in enumerate(drawers.items()):
        rows: list[dict[str, float]] = []
        views, pictures = [], []
        for case in cases:
            progress("reference views", (column + len(rows) / len(cases)) / len(drawers))
            view = drawer.draw(case.windows)
            picture = judge.picture(case.stimulus, len(view))
            rows.append(
                {
                    "Right object": judge.recognise(view, case.stimulus)[0],
                    "Right colour": colour_name(view) == colour_name(picture),
                    "SSIM": ssim(view, picture),
                    "Colour error": colour_error(view, picture),
                }
            )
            views.append(view)
            pictures.append(picture)
        add_column(table, name, rows, np.array([case.unit for case in cases]))
        if paper and len(cases) > 1:
            for score, value in paper.of_set(views, pictures).items():
                add_figure(table, name, score, value, len(cases))
        blank = [framed(views[0] * 0 + 1)] * SHOWN
        sheet += [[*map(framed, row[:SHOWN]), *blank][:SHOWN] for row in (pictures, views)]
    return table, sheet


def _score_scenes(
    contestants: Mapping[str, Contestant],
    cases: list[Case],
    judge: Judge,
    paper: PaperMetrics | None,
    notes: list[str],
    progress: Progress,
) -> tuple[Scores, Sheet]:
    """The sheet has a row for each case: the stimulus, then each contestant's four sides."""
    table: Scores = {}
    if not cases:
        return table, []
    scorer = SceneScorer(judge, paper)
    sheet = [[framed(judge.picture(case.stimulus))] for case in cases]
    for column, (name, build) in enumerate(contestants.items()):
        rows, units = [], []
        for number, (case, strip) in enumerate(zip(cases, sheet, strict=True)):
            progress("scenes", (column + number / len(cases)) / len(contestants))
            try:
                splats = build(case.windows)
            except InputError as error:
                notes.append(f"{name} made no scene of a {case.stimulus.label}: {error}")
                strip += [strip[0] * 0 + 1] * len(SIDES)
                continue
            rows.append(scorer.score(splats, case.stimulus))
            units.append(case.unit)
            strip += map(framed, renders(splats, SIDES))
        add_column(table, name, rows, np.array(units))
        if shares := [row[THINNEST] for row in rows if THINNEST in row]:
            add_figure(table, name, f"{THINNEST}, worst scene", min(shares), len(rows))
    return table, sheet[:SHOWN]
