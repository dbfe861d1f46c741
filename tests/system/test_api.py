"""The contract, over HTTP, with the demo model."""

import io

import av
import pytest
from PIL import Image

from mind2matter.errors import Mind2MatterError
from tests.system.ply import splat_count


def test_a_trial_becomes_three_files_and_says_that_it_is_simulated(http, client, example):
    reply = http.post("/reconstruct", json=example | {"quality": "draft", "seed": 3})
    assert reply.status_code == 202
    assert reply.headers["location"] == f"/jobs/{reply.json()['id']}"
    seen = []
    job = client.job(reply.json()["id"]).wait(300, progress=lambda job: seen.append(job.progress))

    assert seen == sorted(seen)
    assert (job.status, job.stage, job.progress, job.queue_position) == (
        "succeeded",
        "done",
        1,
        None,
    )
    assert job.decoding.labels[0].label in job.caption
    assert any("simulated" in warning for warning in job.warnings)
    assert (job.provenance.prior, job.provenance.seed) == ("exemplar", 3)
    files = {kind: io.BytesIO(http.get(url).content) for kind, url in job.files.items()}
    assert splat_count(files["ply"].read()) > 1000
    assert Image.open(files["preview"]).format == "PNG"
    with av.open(files["turntable"]) as video:
        assert video.streams.video[0].codec_context.name == "h264"
    assert http.get(f"/jobs/{job.id}/..%2F..%2Fredis%2Flock").status_code == 404
    assert http.get(f"/jobs/{job.id}/other.ply").json()["error"]["code"] == "no_file"


def test_decode_gives_a_caption_unless_told_not_to(http, example):
    full = http.post("/decode", json=example | {"quality": "fine"}).json()
    labels = full["decoding"]["labels"]
    assert labels[0]["label"] in full["caption"]
    assert sum(label["probability"] for label in labels) == pytest.approx(1)
    assert http.post("/decode?caption=false", json=example).json() == full | {"caption": None}


def test_a_users_own_box_is_kept(client, http):
    box = {"prompt": "banana", "center": [2, 0.5, 0], "size": [1, 1, 1]}
    body = {"caption": "A banana.", "layout": {"objects": [box]}, "quality": "draft"}
    job = client.job(http.post("/generate", json=body).json()["id"]).wait(300)
    assert job.layout.objects[0].center[0] == pytest.approx(2, abs=0.1)
    assert job.decoding is None


def test_a_caption_with_no_exemplar_fails_and_says_how_to_add_one(client):
    job = client.generate("A florblewock.", quality="draft")
    with pytest.raises(Mind2MatterError, match="mind2matter library add"):
        job.wait(300)
    assert (job.status, job.error.code, job.files) == ("failed", "no_exemplar", None)


@pytest.mark.parametrize(
    ("path", "sent", "status", "words"),
    [
        ("/generate", {"json": {"caption": " "}}, 422, "caption"),
        ("/generate", {"json": {"caption": "A cat.", "quality": "best"}}, 422, "'draft'"),
        ("/generate", {"data": {"caption": "A cat."}}, 415, "application/json"),
        ("/reconstruct", {"json": {}}, 422, "sfreq is required"),
        (
            "/reconstruct",
            {"content": "{", "headers": {"content-type": "application/json"}},
            422,
            "JSON",
        ),
        ("/reconstruct", {"data": {"epochs": "1"}}, 415, "application/json"),
        ("/reconstruct", {"files": {"recording": b"1"}}, 422, "file is required"),
        ("/decode", {"files": {"file": b"1"}, "data": {"event": ["1", "2"]}}, 422, "twice"),
        ("/decode", {"files": {"file": ("a.edf", b"1")}, "data": {"model": "demo"}}, 422, "a.edf"),
    ],
)
def test_a_bad_request_is_told_what_would_work(http, path, sent, status, words):
    reply = http.post(path, **sent)
    assert reply.status_code == status
    assert words in reply.json()["error"]["message"]


def test_an_unknown_model_is_told_the_known_ones(http, example):
    reply = http.post("/decode", json=example | {"model": "nobody"})
    assert reply.is_client_error
    assert "demo" in reply.json()["error"]["message"]


def test_models_state_their_input_labels_and_scores(client):
    demo = next(model for model in client.models() if model.name == "demo")
    assert demo.simulated
    assert set(demo.input.channels) <= set(client.example().channels)
    assert demo.scores.accuracy > demo.scores.chance


@pytest.mark.parametrize(
    "headers", [{"origin": "https://other.example"}, {"origin": "null"}, {"host": "other.example"}]
)
def test_another_sites_page_is_turned_away(http, example, headers):
    assert http.post("/decode", json=example, headers=headers).status_code == 403


def test_the_servers_own_page_is_let_in(http, server):
    assert http.get("/models", headers={"origin": server.url}).status_code == 200


def test_the_api_is_described(http):
    assert http.get("/", follow_redirects=True).status_code == 200
    body = http.get("/openapi.json").json()["paths"]["/reconstruct"]["post"]["requestBody"]
    assert set(body["content"]) == {"application/json", "multipart/form-data"}
