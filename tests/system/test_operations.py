"""What an operator relies on, with the real encoder, captioner and worker."""

import json
import shutil
import subprocess
import sys

import pytest

from mind2matter.settings import DEMO_MODEL
from tests.cluster import Cluster, until
from tests.processes import outside_settings


def test_a_new_participants_model_is_served_without_a_restart(server, http, example):
    body = example | {"model": "newcomer"}
    assert http.post("/decode", json=body).status_code == 422
    folder = shutil.copytree(DEMO_MODEL, server.folder / "models" / "newcomer")
    assert http.post("/decode", json=body).json()["caption"]
    shutil.rmtree(folder)
    assert "newcomer" not in http.get("/models").text


def test_each_service_logs_a_job_under_its_id(server, http, example):
    job_id = http.post("/reconstruct", json=example | {"quality": "draft"}).json()["id"]
    until(http, job_id, status="succeeded")
    lines = [json.loads(line) for line in server.log.read_text().splitlines() if job_id in line]
    assert {line["job"] for line in lines} == {job_id}
    told = " ".join(line["message"] for line in lines)
    for words in "/encode gave 200", "accepted", "started", "/caption gave 200", "/layout gave 200":
        assert words in told


@pytest.mark.slow
def test_a_key_sees_and_uses_only_its_models(tmp_path, example):
    keys = {"one": {"key": "1" * 16, "models": ["mine", "absent"]}}
    for name in "mine", "theirs":
        shutil.copytree(DEMO_MODEL, tmp_path / "models" / name)
    with Cluster(tmp_path, api_keys=keys, models_dir=tmp_path / "models") as cluster:
        cluster.start_service("encoder")
        cluster.start_gateway()
        http = cluster.http = cluster.caller("1" * 16)
        cluster.await_answer("/models")
        assert [model["name"] for model in http.get("/models").json()] == ["mine"]
        for model, status in ("mine", 200), ("theirs", 403), ("absent", 422), (None, 422):
            reply = http.post("/decode?caption=false", json=example | {"model": model})
            assert reply.status_code == status
            assert model == "theirs" or "theirs" not in reply.text


def test_a_repeated_upload_gives_the_first_job_and_another_file_is_refused(http, sixth_run):
    def send(content):
        fields = {"event": "2", "model": "subject1", "quality": "draft"}
        files, key = {"file": ("run.csv", content)}, {"idempotency-key": "an upload"}
        return http.post("/reconstruct", data=fields, files=files, headers=key).json()

    first = send(sixth_run.read_bytes())
    http.post(f"/jobs/{first['id']}/cancel")
    assert send(sixth_run.read_bytes())["id"] == first["id"]
    assert send(sixth_run.read_bytes() + b"\n")["error"]["code"] == "idempotency_mismatch"


@pytest.mark.parametrize("name", ["../../{}/out.csv", "{}/out.csv", "..\\out.csv", 'é "a";.csv'])
def test_a_files_name_reaches_no_folder(http, sixth_run, tmp_path, name):
    upload = {"file": (name.format(tmp_path), sixth_run.read_bytes())}
    reply = http.post("/inspect", files=upload)
    assert "/" not in reply.json()["name"] and reply.json()["name"].endswith(".csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(server, http, tmp_path):
    options = "--checks=not_a_server_error", "--max-examples=40", "--seed=1", "--workers=1"
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis as run; run()"]
    done = subprocess.run(
        [*command, "run", f"{server.url}/openapi.json", *options, "--exclude-path-regex=/events$"],
        env=outside_settings() | {"no_proxy": "127.0.0.1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    print(done.stdout)
    for job in http.get("/jobs?limit=200").json()["jobs"]:
        http.delete(f"/jobs/{job['id']}")
    assert done.returncode == 0
