"""The encoder service, with a model of five real Muse runs that is given the sixth."""

import io
import json
import shutil

import mne
import numpy as np
import pytest
from fastapi.testclient import TestClient
from scipy.signal import resample_poly

from mind2matter.eeg.epochs import from_array
from mind2matter.eeg.preprocess import preprocess
from mind2matter.model_folder import read_card
from mind2matter.schemas.decoding import MAX_CHANNELS, MAX_EPOCHS, MAX_SAMPLES
from mind2matter.settings import DEMO_MODEL, Settings
from mind2matter_encoder.app import create_app
from tests.encoder.studies import FACES_AND_HOUSES, fit, study_of


@pytest.fixture(scope="module")
def folder(muse_runs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("muse", numbered=False)
    fit(study_of(muse_runs["subject1"][:5], FACES_AND_HOUSES), "xdawn")[0].save(folder)
    return folder


@pytest.fixture(scope="module")
def http(folder):
    with TestClient(create_app(Settings(models=[folder]))) as client:
        yield client


@pytest.fixture(scope="module")
def faces(muse_runs):
    epochs = muse_runs["subject1"][5].cut(["2"], -0.1, 0.8)[0]
    data = epochs.data[np.isfinite(epochs.data).all((1, 2))].astype(float)
    fields = {"channels": list(epochs.channels), "sfreq": 256, "tmin": epochs.tmin, "unit": "uV"}
    return {"epochs": data, **fields}


@pytest.fixture(scope="module")
def sixth_file(real_data):
    path = max((real_data / "muse-n170" / "subject1").glob("*.csv"))
    return {"file": (path.name, path.read_bytes())}


def post(http, body, **query):
    text = json.dumps(body, default=np.ndarray.tolist)
    return http.post("/encode", content=text, params=query)


def chance_of_face(http, body):
    labels = post(http, body).raise_for_status().json()["decoding"]["labels"]
    return next(each["probability"] for each in labels if each["label"] == "face")


def refusal(reply):
    assert reply.status_code == 422
    return reply.json()["error"]["message"]


def archive(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return {"file": ("run.npz", file.getvalue())}


def by_mne(body, rate):
    info = mne.create_info(body["channels"], body["sfreq"], "eeg")
    epochs = mne.EpochsArray(body["epochs"], info, tmin=body["tmin"], verbose="error")
    return {"epochs": epochs.resample(rate, verbose="error").get_data(), "sfreq": rate}


SAME = {
    "volts": lambda b: {"epochs": b["epochs"] * 1e-6, "unit": "V"},
    "order": lambda b: {"epochs": b["epochs"][:, ::-1], "channels": b["channels"][::-1]},
    "names": lambda b: {"channels": ["tp9-le", "EEG AF7-REF", "Af8.", "tp10"]},
    "extra": lambda b: {
        "epochs": np.insert(b["epochs"], 0, 7, 1),
        "channels": ["Cz", *b["channels"]],
    },
    "offset": lambda b: {"epochs": b["epochs"] + [[4300], [-900], [0], [25_000]]},
    "128 Hz": lambda b: by_mne(b, 128),
    "250 Hz": lambda b: by_mne(b, 250),
    "500 Hz": lambda b: by_mne(b, 500),
    "512 Hz": lambda b: {
        "epochs": resample_poly(b["epochs"], 2, 1, -1, padtype="line"),
        "sfreq": 512,
    },
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_epochs_in_another_form_give_the_same_probabilities(http, faces, form):
    other = faces | SAME[form](faces)
    for rows in [*range(20), slice(20, 25), slice(25, 35), slice(35, 75)]:
        one, two = (chance_of_face(http, b | {"epochs": b["epochs"][rows]}) for b in (faces, other))
        assert one == pytest.approx(two, abs=0.03)


BAD = {
    "AF8, TP10 are missing": lambda b: {"epochs": b["epochs"][:, :2], "channels": ["TP9", "AF7"]},
    "TP9 is doubled": lambda b: {"channels": ["TP9", "AF7", "AF8", "tp9"]},
    "too short": lambda b: {"epochs": b["epochs"][..., :100]},
    "flat signal in AF7": lambda b: {"epochs": b["epochs"] * [[1], [0], [1], [1]]},
    "NaN": lambda b: {"epochs": b["epochs"] * [[1], [np.nan], [1], [1]]},
    "transposed": lambda b: {"epochs": b["epochs"].swapaxes(1, 2)},
    "fit unit 'V'": lambda b: {"epochs": b["epochs"] * 1e-6},
    "fit unit 'uV'": lambda b: {"unit": "V"},
    "unit: Input should be": lambda b: {"unit": None},
    "'bob' is not on this server; it holds muse": lambda b: {"model": "bob"},
    f"at most {MAX_EPOCHS}": lambda b: {"epochs": np.ones((MAX_EPOCHS + 1, 1, 1))},
    f"at most {MAX_CHANNELS}": lambda b: {"epochs": np.ones((1, MAX_CHANNELS + 1, 1))},
    f"at most {MAX_SAMPLES}": lambda b: {"epochs": np.ones((1, 1, MAX_SAMPLES + 1))},
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_epochs_get_a_422_that_names_the_cause(http, faces, cause):
    few = faces | {"epochs": faces["epochs"][:2]}
    assert cause in refusal(post(http, few | BAD[cause](few)))


def test_epochs_that_nan_spoils_are_left_out_and_counted(http, faces):
    data = faces["epochs"][:5].tolist()
    data[3][1][90], data[4][0][50] = None, float("nan")
    spoiled, whole = (
        post(http, faces | {"epochs": e}).json()["decoding"] for e in (data, data[:3])
    )
    assert spoiled == whole | {"epochs_dropped": 2}


def test_an_epoch_sent_many_times_adds_no_confidence(http, faces):
    once, often = (faces | {"epochs": faces["epochs"][[0] * count]} for count in (1, 30))
    assert chance_of_face(http, often) == pytest.approx(chance_of_face(http, once), abs=1e-5)


def test_the_evoked_response_is_the_mean_of_the_preprocessed_epochs(http, faces, folder):
    assert "evoked" not in post(http, faces).json()
    evoked, spec = post(http, faces, evoked=True).json()["evoked"], read_card(folder).input
    epochs = from_array(faces["epochs"], faces["channels"], 256, "uV", faces["tmin"])
    np.testing.assert_allclose(evoked["values"], preprocess(epochs, spec).mean(0), atol=1e-3)
    np.testing.assert_allclose(evoked["times"], spec.times, atol=1e-5)


def test_a_file_is_inspected_and_its_events_chosen_by_code_or_label(http, sixth_file):
    found = http.post("/inspect", files=sixth_file).json()
    assert (found["sfreq"], found["channels"]) == (256, ["TP9", "AF7", "AF8", "TP10"])
    counts = {event["code"]: event["count"] for event in found["events"]}
    assert f"2 (×{counts['2']})" in refusal(http.post("/encode-file", files=sixth_file))
    for event, label in [("1", "house"), ("Face", "face")]:
        decoding = http.post("/encode-file", files=sixth_file, data={"event": event}).json()[
            "decoding"
        ]
        assert (decoding["labels"][0]["label"], decoding["verdict"]) == (label, "decoded")
    assert decoding["epochs_used"] + decoding["epochs_dropped"] == counts["2"]


def test_a_small_file_with_too_many_markers_is_refused_before_it_is_cut(http, faces):
    count = MAX_EPOCHS + 1
    described = {name: faces[name] for name in ("channels", "sfreq", "unit")}
    events = {"events": np.ones(count), "onsets": np.linspace(0.2, 1, count)}
    file = archive(data=np.hstack(faces["epochs"][:3]), **described, **events)
    assert "5,001 epochs" in refusal(http.post("/encode-file", files=file))


def test_a_model_without_the_view_route_says_how_to_add_it(http, faces):
    assert "--route view" in refusal(post(http, faces, route="view"))


def test_a_new_participant_is_served_without_a_restart(folder, faces, tmp_path):
    http = TestClient(create_app(Settings(models_dir=tmp_path)))
    assert "holds none" in refusal(post(http, faces))
    shutil.copytree(folder, tmp_path / "ann")
    assert post(http, faces).json()["model"] == "ann"
    shutil.copytree(folder, tmp_path / "bob")
    assert "model is required; it holds ann, bob" in refusal(post(http, faces))
    assert [model["events"]["2"] for model in http.get("/models").json()] == ["face", "face"]


def test_the_shipped_model_decodes_its_example_and_says_that_it_is_simulated():
    http = TestClient(create_app(Settings()))
    decoding = post(http, json.loads((DEMO_MODEL / "example.json").read_text())).json()["decoding"]
    assert decoding["labels"][0]["label"] == "car"
    assert (decoding["verdict"], decoding["simulated"]) == ("decoded", True)
