import subprocess
import time

import httpx
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from mind2matter.errors import ForbiddenError, InputError
from mind2matter.settings import Settings
from mind2matter_gateway.access import OPEN_PATHS, Caller, KeyGuard
from tests.cluster import submit, until
from tests.processes import COMMAND, environment


@pytest.fixture(scope="module")
def job(ada):
    return until(ada, submit(ada, "A cat."), status="succeeded")


def test_every_route_but_the_open_ones_needs_a_key(cluster, job):
    description = cluster.http.get("/openapi.json").json()
    assert description["security"]
    for path, methods in description["paths"].items():
        url = path.format(job_id=job["id"], name="scene.ply")
        for method in methods if path not in OPEN_PATHS else []:
            for headers in {}, {"authorization": "Bearer 0123456789abcdef"}:
                assert cluster.http.request(method, url, headers=headers).status_code == 401, path
    assert cluster.http.get("/").status_code == 200
    assert "127.0.0.1" not in cluster.http.get("/readyz").text


def test_one_key_cannot_read_cancel_delete_or_list_anothers_jobs(ada, bo, job):
    home = f"/jobs/{job['id']}"
    replies = [bo.get(home + tail) for tail in ("", "/events", "/scene.ply", "/progress.jpg")]
    replies += [bo.post(f"{home}/cancel"), bo.delete(home)]
    assert {reply.json()["error"]["code"] for reply in replies} == {"no_job"}
    assert job["id"] not in bo.get("/jobs?limit=200").text
    assert ada.get(home).json()["status"] == "succeeded"


def test_a_signed_url_opens_its_own_file_and_nothing_else(cluster, job):
    browser, url = cluster.http, httpx.URL(job["files"]["ply"])
    assert browser.get(url, headers={"range": "bytes=0-6"}).text == "attempt"
    for changed in (
        url.copy_with(path=f"/jobs/{job['id']}"),
        url.copy_with(path="/jobs"),
        url.copy_set_param("expires", 2**40),
        url.copy_set_param("by", "bo"),
        url.copy_set_param("signature", "é"),
    ):
        assert browser.get(changed).json()["error"]["code"] == "bad_signature"
    assert browser.delete(url).status_code == 401


def test_a_signed_url_expires(cluster, job, monkeypatch):
    signer = Caller("ada", cluster.settings["api_keys"]["ada"], link_seconds=3600)
    now, urls = time.time(), []
    for age in 3500, 7300:
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda age=age: now - age)
            urls.append(signer.link(f"/jobs/{job['id']}/scene.ply"))
    assert cluster.http.get(urls[0]).status_code == 200
    assert cluster.http.get(urls[1]).json()["error"]["code"] == "link_expired"


@pytest.mark.parametrize("origin", ["https://lab.example", "https://other.example"])
def test_only_listed_origins_may_call_from_a_page(cluster, origin):
    asking = {"access-control-request-method": "POST", "origin": origin}
    asking["access-control-request-headers"] = "authorization,content-type,idempotency-key"
    reply = cluster.http.options("/generate", headers=asking)
    allowed = reply.is_success and reply.headers["access-control-allow-origin"] == origin
    assert allowed == (origin == "https://lab.example")


def test_a_key_past_its_rate_is_told_when_to_return_and_others_are_served():
    app, keys = FastAPI(), {"ada": "a" * 16, "bo": "b" * 16}
    app.add_middleware(KeyGuard, settings=Settings(api_keys=keys, requests_per_minute=2))
    http = TestClient(app)
    replies = [http.get("/x", headers={"authorization": f"Bearer {c * 16}"}) for c in "aaab"]
    assert [reply.status_code for reply in replies] == [404, 404, 429, 404]
    assert 1 <= int(replies[2].headers["retry-after"]) <= 30


def test_a_key_is_held_to_its_models():
    assert Caller(models=["s1"]).choose_model(None) == "s1"
    assert Caller().choose_model("s2") == "s2"
    with pytest.raises(ForbiddenError, match="may use s1"):
        Caller(models=["s1"]).choose_model("s2")
    with pytest.raises(InputError, match="required"):
        Caller(models=[]).choose_model(None)


@pytest.mark.parametrize(
    ("words", "settings", "advice"),
    [
        (["serve"], {}, "MIND2MATTER_API_KEYS"),
        (["service", "gateway"], {"secret": "s" * 16}, "MIND2MATTER_API_KEYS"),
        (["service", "layout"], {"api_keys": {"ada": "a" * 16}}, "MIND2MATTER_SECRET"),
        (["serve"], {"api_keys": {"ada": "tiny-key"}}, "at least 16 characters"),
    ],
)
def test_listening_beyond_loopback_needs_a_key(tmp_path, words, settings, advice):
    # The port does not exist, so nothing could listen even if the guard failed.
    command = [*COMMAND, *words, "--host=0.0.0.0", "--port=99999"]
    done = subprocess.run(command, env=environment(tmp_path, **settings), capture_output=True)
    assert (done.returncode, advice.encode() in done.stderr) == (1, True)
    assert b"tiny-key" not in done.stderr
