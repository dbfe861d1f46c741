"""Files with the structure of the public datasets, and made-up signals."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from mind2matter.errors import InputError
from mind2matter.settings import Settings
from mind2matter.targets import embed_texts
from mind2matter_cli.datasets import eeg_imagenet, things_eeg2
from mind2matter_cli.datasets.pickles import load_numpy_dict, load_torch_dict
from mind2matter_cli.evaluation.held_out import from_dataset
from mind2matter_cli.evaluation.retrieval import score_retrieval
from mind2matter_cli.main import main
from mind2matter_encoder.model import Model
from tests.shared.language_model.tiny_models import save_gpt2, save_mistral

SYNSETS = ["n02389026", "n03888257", "n07753592"]
SEEN = ["dog", "cat", "horse", "cow", "car", "bus", "truck", "train"]
SEEN += ["apple", "pear", "plum", "lemon", "chair", "table", "sofa", "bed1"]
UNSEEN = ["donkey", "delivery_van", "peach", "bench"]


def run(*words):
    main([str(word) for word in words])


@pytest.fixture(scope="module")
def imagenet(tmp_path_factory):
    """Two people, and no response at all: each block only has a drift of its own."""
    folder, rng = tmp_path_factory.mktemp("imagenet"), np.random.default_rng(0)
    trials = []
    for subject, label in np.ndindex(2, 3):
        drift = rng.normal(size=(8, 1))
        for image in range(30 * label, 30 * label + 30):
            eeg = torch.tensor(drift + rng.normal(size=(8, 500 if image else 300))).float()
            trials.append({"eeg": eeg, "image": image, "label": label, "subject": subject + 1})
    images = [f"{SYNSETS[number // 30]}_{number}" for number in range(90)]
    content = {"dataset": trials, "labels": SYNSETS, "images": images}
    torch.save(content, folder / "eeg.pth", _use_new_zipfile_serialization=False)
    for name, count in [("all", 180), ("single", 90)]:
        parts = np.resize(["train", "train", "train", "val", "test"], count)
        split = {part: np.flatnonzero(parts == part).tolist() for part in ("train", "val", "test")}
        torch.save({"splits": [split]}, folder / f"{name}.pth")
    return folder


@pytest.fixture(scope="module")
def things(tmp_path_factory):
    """Signals that are a linear image of each concept's embedding, in noise."""
    folder, rng = tmp_path_factory.mktemp("things"), np.random.default_rng(0)
    (folder / "sub-01").mkdir()
    mixing, listing = rng.normal(size=(384, 4 * 100)), {}
    for part, name, words, each, repetitions in [
        ("train", "training", SEEN, 20, 4),
        ("test", "test", UNSEEN, 1, 20),
    ]:
        meanings = embed_texts(Settings().text_target, [w.replace("_", " ") for w in words])
        signals = (meanings @ mixing).repeat(each, 0).reshape(-1, 1, 4, 100)
        content = {
            "preprocessed_eeg_data": signals
            + rng.normal(0, 4, (len(signals), repetitions, 4, 100)),
            "ch_names": ["O1", "Oz", "O2", "stim"],
            "times": np.arange(-20, 80) / 100,
        }
        np.save(folder / f"sub-01/preprocessed_eeg_{name}.npy", content)
        shown = [(number, word, n) for number, word in enumerate(words) for n in range(each)]
        listing[f"{part}_img_concepts"] = [f"{number:05}_{word}" for number, word, _ in shown]
        listing[f"{part}_img_files"] = [f"{word}_{n:02}s.jpg" for _, word, n in shown]
    np.save(folder / "image_metadata.npy", listing)
    return [folder / "sub-01", folder / "image_metadata.npy"]


def test_eeg_imagenet_is_filtered_cropped_and_split_as_usual(imagenet):
    dataset = eeg_imagenet.load([imagenet / "all.pth", imagenet / "eeg.pth"], None, 2)
    trials = torch.load(imagenet / "eeg.pth")["dataset"]
    assert dataset.epochs.data.shape == (89, 8, 440) and dataset.spec.samples == 440
    np.testing.assert_array_equal(dataset.epochs.data[0], trials[91]["eeg"][:, 20:460])
    assert dataset.parts[:4].tolist() == ["train", "train", "val", "test"]
    assert dataset.stimuli[dataset.codes[-1]].label == "banana"
    assert dataset.confounded


def test_eeg_imagenet_refuses_a_split_that_counts_other_trials_and_missing_images(imagenet):
    with pytest.raises(InputError, match="block_splits_by_image_all"):
        eeg_imagenet.load([imagenet / "eeg.pth", imagenet / "single.pth"], None, None)
    with pytest.raises(InputError, match=r"has no n02389026/n02389026_1\.JPEG"):
        eeg_imagenet.load([imagenet / "eeg.pth"], imagenet, None)


def test_drift_passes_only_by_the_published_split_and_is_marked_confounded(imagenet, tmp_path):
    dataset = "--dataset=eeg-imagenet", imagenet / "eeg.pth", imagenet / "all.pth"
    training = "train", *dataset, "--encoder=linear", "--out", tmp_path / "model"
    with pytest.raises(SystemExit, match="chance"):
        run(*training)
    run(*training, "--published-split")
    run("evaluate", tmp_path / "model", *dataset, "--out", tmp_path)
    report = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert (report["trials"], report["confounded"]) == (36, True)
    assert report["decoding"]["single_trials"]["accuracy"]["model"]["low"] > 1 / 3
    assert "Confounded" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [
        "--encoder=paper",  # Table 1
        *(
            pytest.param(f"--encoder={name}", marks=pytest.mark.eval_extra)
            for name in ("conformer", "eegnet", "deepnet")
        ),
        *("--no-graph-attention", "--no-adaptive-margin", "--no-label"),  # Table 3
        "--language-model={other}",  # Table 4
    ],
)
def test_each_row_of_the_papers_tables_gives_its_ten_scores(imagenet, tmp_path, monkeypatch, flags):
    """The commands of docs/datasets.md, cut short, with small language models of random weights."""
    monkeypatch.setenv("MIND2MATTER_LANGUAGE_MODEL", save_mistral(tmp_path / "mistral"))
    monkeypatch.setenv("MIND2MATTER_CACHE_DIR", str(tmp_path / "cache"))
    flags = flags.format(other=save_gpt2(tmp_path / "gpt2"))
    rows = ["event,label,caption"]
    for number, code in enumerate(load_torch_dict(imagenet / "eeg.pth")["images"]):
        synset = code.partition("_")[0]
        label = eeg_imagenet.NAMES[synset]
        rows.append(f"{code},{label},A {['red', 'blue'][number % 2]} {label}.")
        (tmp_path / synset).mkdir(exist_ok=True)
        Image.new("RGB", (8, 8), (number, 0, 0)).save(tmp_path / synset / f"{code}.JPEG")
    (tmp_path / "captions.csv").write_text("\n".join(rows))

    data = "--dataset=eeg-imagenet", imagenet / "eeg.pth", imagenet / "all.pth"
    data += "--images", tmp_path, "--stimuli", tmp_path / "captions.csv"
    short = "--epochs=1", "--mapper-steps=2"
    run("train", *data, "--published-split", flags, *short, "--out", tmp_path / "model")
    run("evaluate", tmp_path / "model", *data, "--captions=5", "--out", tmp_path / "report")
    report = json.loads((tmp_path / "report/report.json").read_text("utf-8"))
    assert report["confounded"] and len(report["captions"]["scores"]) == 10
    assert report["encoder"] == (flags.partition("--encoder=")[2] or "paper")
    assert report["captions"]["language_model"].endswith("gpt2") == ("language" in flags)


@pytest.fixture(scope="module")
def things_images(things, tmp_path_factory):
    """A plain colour for each concept."""
    folder = tmp_path_factory.mktemp("images")
    listing = load_numpy_dict(things[1])
    for part, under in [("train", "training_images"), ("test", "test_images")]:
        names = zip(listing[f"{part}_img_concepts"], listing[f"{part}_img_files"], strict=True)
        for concept, name in names:
            (folder / under / concept).mkdir(parents=True, exist_ok=True)
            colour = f"hsl({20 * int(concept[:5])}, 90%, 50%)"
            Image.new("RGB", (2, 2), colour).save(folder / under / concept / name)
    return folder


def test_things_eeg2_keeps_test_repetitions_and_finds_its_images(things, things_images):
    dataset = things_eeg2.load(things, things_images, None)
    test = dataset.part("test")
    assert (dataset.spec.channels, dataset.spec.samples) == (("O1", "Oz", "O2"), 80)
    assert (len(dataset.part("train", "val").codes), len(test.codes)) == (320, 80)
    assert dataset.stimuli["bed1_00s"].label == "bed"
    assert test.stimuli[test.codes[20]].image.parent.name == "00001_delivery_van"
    assert not dataset.confounded


@pytest.fixture(scope="module")
def zero_shot(things, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    flags = "--dataset=things-eeg2", "--published-split", "--encoder=linear"
    run("train", *things, *flags, "--out", folder)
    return folder


def test_unseen_concepts_are_retrieved_above_chance(things, zero_shot, tmp_path):
    run("evaluate", zero_shot, "--dataset=things-eeg2", *things, "--out", tmp_path)
    report = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert report["decoding"] is None and report["retrieval"]["zero_shot"]
    first = report["retrieval"]["averages"]["4"]["top-1"]
    assert first["model"]["value"] >= 0.6 > first["noise input"]["value"]


def test_an_unsure_model_does_not_retrieve_the_same_concept_every_time(things, zero_shot):
    model = Model.load(zero_shot)
    held = from_dataset(things_eeg2.load(things, None, None), model.card)
    usual = model.label_embeddings.mean(0)
    unsure = replace(model, label_embeddings=usual + (model.label_embeddings - usual) / 100)
    faint = score_retrieval(unsure, held, {"model": held.windows}, Settings())
    assert faint.averages[20]["top-1"]["model"].value >= 0.75


@pytest.mark.slow
def test_the_things_preset_retrieves_by_image_embeddings(things, things_images, tmp_path):
    dataset, model = ("--dataset=things-eeg2", *things, "--images", things_images), tmp_path / "m"
    run("train", *dataset, "--published-split", "--out", model)
    run("evaluate", model, *dataset, "--out", tmp_path)
    retrieval = json.loads((tmp_path / "report.json").read_text("utf-8"))["retrieval"]
    assert (retrieval["target"], retrieval["candidates"]) == (Settings().image_target, 4)
    assert retrieval["zero_shot"] and list(retrieval["averages"]) == ["1", "4", "20"]


@pytest.mark.parametrize("protocol", [4, 5])
def test_a_plain_pickle_of_arrays_loads(tmp_path, protocol):
    content = {"data": np.arange(6.0).reshape(2, 3).T, "rate": np.float32(2), "names": ["a"]}
    (tmp_path / "a.npy").write_bytes(pickle.dumps(content, protocol))
    np.testing.assert_equal(load_numpy_dict(tmp_path / "a.npy"), content)


@pytest.mark.parametrize(
    ("name", "save", "load"),
    [
        ("a.pth", torch.save, load_torch_dict),
        ("a.npy", lambda value, path: np.save(path, value), load_numpy_dict),
    ],
)
def test_a_hostile_or_truncated_file_is_refused_and_nothing_runs(tmp_path, name, save, load):
    class Hostile:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    path = tmp_path / name
    save({"dataset": Hostile()}, path)
    with pytest.raises(InputError, match="can run code"):
        load(path)
    assert not (tmp_path / "ran").exists()
    save({"dataset": list(range(1000))}, path)
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(InputError, match="truncated"):
        load(path)
