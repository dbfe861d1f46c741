"""A part that cannot load stops its service, with the cause and the setting to change."""

import pytest

from mind2matter.rest import Service
from tests.processes import COMMAND, environment, eventually, free_port, mind2matter, running


def nowhere(scheme="http"):
    return f"{scheme}://127.0.0.1:{free_port()}"


@pytest.mark.parametrize(
    ("service", "settings", "words"),
    [
        ("gateway", {}, "MIND2MATTER_REDIS_URL"),
        ("gateway", {"profile": "tpu"}, "MIND2MATTER_PROFILE: Input should be 'cpu' or 'gpu'"),
        ("encoder", {"models": "a,b"}, "JSON"),
        ("encoder", {"profile": "gpu"}, "MIND2MATTER_TEXT_TARGET"),
        pytest.param(
            "captioner", {"vllm_url": nowhere()}, "MIND2MATTER_VLLM_URL", marks=pytest.mark.slow
        ),
    ],
)
def test_a_service_does_not_start_without_its_parts(tmp_path, service, settings, words):
    done = mind2matter(tmp_path, "service", service, "--port", 0, **settings)
    assert done.returncode == 1
    assert words in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_serve_stops_if_its_worker_cannot_load_a_prior(tmp_path):
    settings = {"object_prior": "mvdream", "mvdream": tmp_path}
    done = mind2matter(tmp_path, "serve", "--port", 0, **settings)
    assert done.returncode == 1
    assert "MIND2MATTER_MVDREAM" in done.stderr
    assert "worker 1 stopped at start" in done.stderr
    assert "Ready" not in done.stdout


@pytest.fixture
def nothing_running():
    urls = {f"{name}_url": nowhere() for name in ("encoder", "captioner", "layout")}
    return urls | {"redis_url": nowhere("redis")}


def test_a_gateway_alone_is_healthy_but_not_ready(tmp_path, nothing_running):
    gateway = Service("gateway", f"http://127.0.0.1:{(port := free_port())}")
    command = [*COMMAND, "service", "gateway", "--port", str(port)]
    with running(command, env=environment(tmp_path, **nothing_running)):
        eventually(lambda: gateway.call("GET", "/healthz"))
        ready = gateway.http.get("/readyz")
        refused = gateway.http.post("/generate", json={"caption": "A cat."})
    assert (ready.status_code, refused.status_code) == (503, 503)
    assert [part for part, state in ready.json()["parts"].items() if state == "ok"] == ["store"]
    assert refused.json()["error"]["code"] == "redis_unavailable"


@pytest.mark.slow
def test_doctor_says_what_to_do_about_each_failure(tmp_path, nothing_running):
    (tmp_path / "empty").mkdir()
    broken = {"device": "cuda:99", "language_model": tmp_path / "empty"}
    done = mind2matter(tmp_path, "doctor", **nothing_running, **broken)
    assert done.returncode == 1
    failures = [line[6:].split(": ", 1) for line in done.stdout.splitlines() if line[:4] == "FAIL"]
    advice = dict(failures)
    assert "MIND2MATTER_REDIS_URL" in advice["redis"]
    assert "start it" in advice["captioner"]
    assert "mind2matter train" in advice["models"]
    assert "MIND2MATTER_LANGUAGE_MODEL" in advice["weights of language_model"]
    assert "MIND2MATTER_DEVICE" in advice["cuda"]
    assert "MIND2MATTER_DEVICE" in advice["gsplat"]
