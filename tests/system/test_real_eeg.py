"""A model trained on five runs of one person is given the sixth."""

import json

import numpy as np
import pytest
from scipy.signal import resample_poly

from mind2matter.errors import InputError
from tests.processes import mind2matter
from tests.system.ply import splat_count


def assert_scene_of(label, job, folder):
    assert job["decoding"]["labels"][0]["label"] == label
    assert (job["decoding"]["verdict"], job["warnings"]) == ("decoded", [])
    assert label in job["caption"].lower()
    (box,) = job["layout"]["objects"]
    assert label in box["prompt"]
    assert label in job["provenance"]["sources"][0]["name"].lower()
    assert job["provenance"]["model"] == "subject1"
    assert box["splats"] == [0, splat_count((folder / "scene.ply").read_bytes())]
    assert box["splats"][1] > 1000


def test_houses_from_the_python_client_give_a_house(client, sixth_epochs, tmp_path):
    job = client.reconstruct(sixth_epochs["house"], model="subject1", quality="draft")
    job.wait(300).save(tmp_path)
    assert_scene_of("house", job.model_dump(mode="json"), tmp_path)


def test_faces_from_the_command_line_give_a_face(server, sixth_run, tmp_path):
    options = "--url", server.url, "--model", "subject1", "--quality", "draft", "--out", tmp_path
    done = mind2matter(tmp_path, "reconstruct", sixth_run, "--event", 2, *options)
    assert done.returncode == 0, done.stderr
    assert "Verdict:  decoded" in done.stdout
    assert_scene_of("face", json.loads((tmp_path / "job.json").read_text()), tmp_path)


def test_houses_and_faces_are_never_pooled(client, sixth_run, sixth_epochs):
    with pytest.raises(InputError, match=r"event.*1.*2"):
        client.reconstruct(sixth_run, model="subject1")
    with pytest.raises(InputError, match=r"event.*house, face"):
        client.reconstruct(sixth_epochs, model="subject1")


def test_an_upload_decodes_as_its_epochs_do(client, sixth_run, sixth_epochs):
    uploaded, posted = (
        client.decode(eeg, event=1, model="subject1", caption=False).decoding.labels[0]
        for eeg in (sixth_run, sixth_epochs)
    )
    assert uploaded.label == posted.label
    assert uploaded.probability == pytest.approx(posted.probability, abs=0.03)


def body_of(epochs):
    return {
        "epochs": epochs.get_data(units="uV"),
        "channels": epochs.ch_names,
        "sfreq": 256,
        "unit": "uV",
        "tmin": epochs.tmin,
        "model": "subject1",
    }


def post(http, path, body):
    return http.post(path, json=body | {"epochs": body["epochs"].tolist()})


SAME_EEG = {
    "volts": lambda eeg, names: {"epochs": eeg * 1e-6, "unit": "V"},
    "reordered": lambda eeg, names: {"epochs": eeg[:, ::-1], "channels": names[::-1]},
    "lower case": lambda eeg, names: {"channels": [name.lower() for name in names]},
    "extra channel": lambda eeg, names: {
        "epochs": np.concatenate([np.zeros_like(eeg[:, :1]), eeg], 1),
        "channels": ["AUX", *names],
    },
    "512 Hz": lambda eeg, names: {
        "epochs": resample_poly(eeg, 2, 1, axis=-1, padtype="line"),
        "sfreq": 512,
    },
    "offset": lambda eeg, names: {"epochs": eeg + 4300},
}


@pytest.mark.parametrize("change", SAME_EEG)
@pytest.mark.parametrize("count", [1, 5])
def test_the_same_eeg_in_another_form_gives_the_same_answer(http, sixth_epochs, change, count):
    body = body_of(sixth_epochs["face"][:count])
    changed = body | SAME_EEG[change](body["epochs"], body["channels"])
    replies = [post(http, "/decode?caption=false", one).json() for one in (body, changed)]
    before, after = (
        {entry["label"]: entry["probability"] for entry in reply["decoding"]["labels"]}
        for reply in replies
    )
    assert after == pytest.approx(before, abs=0.03)


BAD_EEG = {
    "TP10": lambda eeg, names: {"epochs": eeg[:, :3], "channels": names[:3]},
    "doubled": lambda eeg, names: {"epochs": eeg[:, [0, 1, 2, 3, 0]], "channels": [*names, "tp9"]},
    "window": lambda eeg, names: {"epochs": eeg[..., :100]},
    "flat": lambda eeg, names: {"epochs": np.zeros_like(eeg)},
    "transposed": lambda eeg, names: {"epochs": eeg.swapaxes(1, 2)},
    "'uV'": lambda eeg, names: {"unit": "V"},
    "'V'": lambda eeg, names: {"epochs": eeg * 1e-6},
}


@pytest.mark.parametrize("cause", BAD_EEG)
def test_bad_eeg_is_refused_with_its_cause(http, sixth_epochs, cause):
    body = body_of(sixth_epochs["face"][:3])
    reply = post(http, "/reconstruct", body | BAD_EEG[cause](body["epochs"], body["channels"]))
    assert reply.status_code == 422
    assert cause in reply.json()["error"]["message"]


def test_eeg_with_no_stimulus_gets_no_caption_and_no_scene(http, sixth_epochs, sixth_run):
    signal = np.loadtxt(sixth_run, delimiter=",", skiprows=1, usecols=range(1, 5)).T
    length = len(sixth_epochs.times)
    starts = np.random.default_rng(0).integers(signal.shape[1] - length, size=100)
    windows = np.stack([signal[:, start : start + length] for start in starts])
    body = body_of(sixth_epochs) | {"epochs": windows}

    decoded = post(http, "/decode", body).json()
    assert (decoded["decoding"]["verdict"], decoded["caption"]) == ("no_response", None)
    refused = post(http, "/reconstruct", body)
    assert (refused.status_code, refused.json()["error"]["code"]) == (422, "no_response")


def test_one_trial_that_settles_nothing_is_called_a_guess(client, sixth_epochs):
    replies = (client.decode(sixth_epochs[i], model="subject1", caption=False) for i in range(20))
    reply = next(reply for reply in replies if reply.decoding.verdict == "uncertain")
    assert "best guess" in reply.warnings[0]
