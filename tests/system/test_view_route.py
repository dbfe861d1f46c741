"""The view route over HTTP, with the demo model, whose stimuli no longer exist."""

import io

import numpy as np
from PIL import Image

from tests.system.ply import splat_count


def test_a_trial_becomes_a_reference_view_and_a_red_solid(http, client, example):
    reply = http.post("/reconstruct", json=example | {"route": "view", "quality": "draft"})
    job = client.job(reply.json()["id"]).wait(600)
    assert (job.status, job.caption, job.provenance.prior) == ("succeeded", None, "eeg-diffusion")
    assert job.provenance.sources[0].author == "OpenMoji"

    pixels = np.asarray(Image.open(io.BytesIO(http.get(job.files["reference"]).content)))
    red, green, blue = pixels[pixels.min(2) < 190].mean(0)
    assert red > 1.5 * max(green, blue)
    (box,) = job.layout.objects
    assert box.prompt == "car" and min(box.size) > 0.2
    assert box.splats == (0, splat_count(http.get(job.files["ply"]).content))


def test_a_model_without_the_route_says_how_to_train_it(http, example, real_data):
    reply = http.post("/reconstruct", json=example | {"route": "view", "model": "subject1"})
    assert reply.status_code == 422
    assert "mind2matter train" in reply.json()["error"]["message"]
    assert "--route view" in reply.json()["error"]["message"]
    routes = {model["name"]: model["routes"] for model in http.get("/models").json()}
    assert routes == {"demo": ["caption", "view"], "subject1": ["caption"]}
