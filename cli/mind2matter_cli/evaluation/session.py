"""One run of `evaluate`, from its flags to a report."""

import argparse
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.eeg.recordings import find_recordings, read_recording
from mind2matter.eeg.stimuli import Stimulus, read_stimuli
from mind2matter.errors import InputError
from mind2matter.model_folder import ModelCard, model_name
from mind2matter.settings import Settings
from mind2matter_cli.configuration import configure
from mind2matter_cli.datasets.options import load_dataset
from mind2matter_cli.evaluation.controls import conditions
from mind2matter_cli.evaluation.decoding import score_decoding
from mind2matter_cli.evaluation.figures import Pictures, draw_figures
from mind2matter_cli.evaluation.held_out import HeldOut, from_dataset, from_recordings
from mind2matter_cli.evaluation.page import summarise, write_report
from mind2matter_cli.evaluation.report import MODEL, CaptionReport, Report, SceneReport
from mind2matter_cli.evaluation.retrieval import score_retrieval
from mind2matter_cli.progress import show_progress
from mind2matter_cli.training.studies import parse_events
from mind2matter_encoder.decoder import Evidence
from mind2matter_encoder.model import Model


def evaluate(args: argparse.Namespace) -> None:
    model = Model.load(args.folder)
    card, rng = model.card, np.random.default_rng(args.seed)
    parts = {f"{card.embedding_kind}_target": card.embedding_target}
    settings = configure(args).model_copy(update=parts | {"language_model": card.language_model})
    held = read_held_out(args, card, rng)
    known = np.isin(held.labels, card.labels)
    unknown = listed(np.unique(held.labels[~known]), 5)
    described = all(stimulus.caption for stimulus in held.stimuli)
    _check_request(args, held, known, described)
    out = args.out or unused_folder()
    out.mkdir(parents=True, exist_ok=True)

    notes = list(held.notes)
    if unknown:
        notes.append(f"The model was not trained on {unknown}: only retrieval can find those.")
    if not described:
        notes.append("Captions were not scored: that needs --stimuli with a caption in each row.")
    decoding = retrieval = captions = scenes = None
    pictures: Pictures = {}
    with show_progress() as progress:
        progress("decoding", 0)
        inputs = conditions(held, rng)
        evidence = {name: model.read(windows) for name, windows in inputs.items()}
        if known.mean() >= 0.5:
            decoding = score_decoding(model, held, evidence)
        if len(held.stimuli) > 1 and (unknown or _has_targets(held, card)):
            progress("retrieval", 0)
            retrieval = score_retrieval(model, held, inputs, settings)
        if described and args.captions:
            captions, scenes, pictures = _generate(
                args, model, held, evidence, settings, rng, progress
            )
    if captions and (empty := captions.captions[MODEL].count("")):
        notes.append(f"{empty} of the model's captions were empty or endless, and score 0.")

    report = Report(
        model=model_name(args.folder),
        encoder=card.encoder,
        simulated=held.simulated,
        confounded=held.confounded,
        runs=held.run_names,
        trials=len(held.windows),
        seed=args.seed,
        notes=notes,
        decoding=decoding,
        retrieval=retrieval,
        captions=captions,
        scenes=scenes,
    )
    write_report(report, draw_figures(held, card.input, decoding, pictures), out)
    print(f"{summarise(report)}\nWrote {out / 'report.html'} and {out / 'report.json'}.")


def read_held_out(args: argparse.Namespace, card: ModelCard, rng: np.random.Generator) -> HeldOut:
    if args.event and (args.stimuli or args.dataset):
        raise InputError("bad_option", "--event goes with neither --stimuli nor --dataset.")
    if card.window and (args.event or args.stimuli):
        raise InputError(
            "bad_option",
            "This model was trained without markers, so each file's folder names its label. "
            "Leave out --event and --stimuli.",
        )
    if dataset := load_dataset(args):
        return from_dataset(dataset, card)
    stimuli = read_stimuli(args.stimuli) if args.stimuli else parse_events(args.event or [])
    stimuli = stimuli or {code: Stimulus(label) for code, label in card.events.items()}
    paths = find_recordings(args.files)
    recordings = {path: read_recording(path, unit=args.unit, sfreq=args.sfreq) for path in paths}
    return from_recordings(recordings, stimuli, card, rng)


def _check_request(
    args: argparse.Namespace, held: HeldOut, known: np.ndarray, described: bool
) -> None:
    if known.mean() < 0.5 and len(held.stimuli) < 2:
        raise InputError(
            "unknown_label",
            f"The model was not trained on {held.labels[0]!r}; name its own labels.",
        )
    kinds = {(bool(stimulus.image), bool(stimulus.mesh)) for stimulus in held.stimuli}
    comparable = len(kinds) == 1 and any(*kinds)
    if args.scenes and not (described and comparable and args.scenes <= args.captions):
        raise InputError(
            "bad_option",
            "--scenes needs as many --captions, and --stimuli with a caption and an image, a mesh "
            "or both for every stimulus.",
        )
    if args.clip_lpips and not args.scenes:
        raise InputError("bad_option", "--clip-lpips needs --scenes.")


def _has_targets(held: HeldOut, card: ModelCard) -> bool:
    """Whether the stimuli have embeddings of their own, beyond those of their labels."""
    field = "image" if card.embedding_kind == "image" else "caption"
    return all(getattr(stimulus, field) for stimulus in held.stimuli)


def _generate(
    args: argparse.Namespace,
    model: Model,
    held: HeldOut,
    evidence: Mapping[str, Evidence],
    settings: Settings,
    rng: np.random.Generator,
    progress: Callable[[str, float], None],
) -> tuple[CaptionReport, SceneReport | None, Pictures]:
    """The stages that load a language model and priors."""
    from mind2matter_cli.evaluation.captions import choose_pools, score_captions

    pools, judge = choose_pools(held, args.pool, args.captions, rng), None
    if args.scenes:  # before the captions, so that a part which cannot load wastes no time
        from mind2matter_cli.evaluation.scenes import SceneJudge

        judge = SceneJudge(settings, args.seed, args.clip_lpips)
    captions = score_captions(args.folder, model, held, evidence, pools, settings, progress)
    if judge is None:
        return captions, None, {}
    rows = pools[: args.scenes, 0]
    stimuli = [held.stimuli[place] for place in held.shown[rows]]
    return captions, *judge.score(captions, stimuli, held.units[rows], progress)


def unused_folder() -> Path:
    names = (Path("report" if number == 1 else f"report-{number}") for number in count(1))
    return next(name for name in names if not name.exists())
