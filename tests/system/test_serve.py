"""`serve` as a supervisor."""

import psutil
import pytest

from tests.processes import eventually, mind2matter


def children(server, word):
    family = psutil.Process(server.process.pid).children()
    return [child for child in family if word in " ".join(child.cmdline())]


def test_nothing_listens_beyond_loopback_and_redis_has_no_port(server):
    parent = psutil.Process(server.process.pid)
    listening = {
        (process.pid, connection.laddr.ip)
        for process in [parent, *parent.children(recursive=True)]
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {(parent.pid, "127.0.0.1")}


def test_a_job_outlives_its_worker_and_redis(server, client):
    job = client.generate("A house.")
    attempts = server.folder / "data" / "results" / job.id
    eventually((attempts / "checkpoints" / "1").exists)
    at_checkpoint = client.job(job.id).progress
    eventually(lambda: client.job(job.id).progress > at_checkpoint)
    (worker,), (redis,) = children(server, "mind2matter_cli worker"), children(server, "redis.sock")
    worker.kill()
    redis.kill()

    assert job.wait(300).status == "succeeded"
    assert "resuming from the checkpoint of attempt 1" in server.log.read_text()
    eventually(lambda: [folder.name for folder in attempts.iterdir()] == ["2"])


@pytest.mark.parametrize("shared", ["port", "data-dir"])
def test_a_second_server_is_refused_what_the_first_holds(server, tmp_path, shared):
    held = {"port": server.url.rpartition(":")[2], "data-dir": server.folder / "data"}
    done = mind2matter(tmp_path, "serve", "--port", 0, f"--{shared}", held[shared])
    assert done.returncode == 1
    assert f"--{shared}" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_the_demo_runs_beside_a_server_and_writes_its_files(server, http, tmp_path):
    done = mind2matter(tmp_path, "demo", "--quality", "draft", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert "simulated" in done.stdout
    assert "retrieval" in done.stdout
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written >= {"scene.ply", "turntable.mp4", "preview.png", "job.json"}
    assert not (tmp_path / "data").exists()
    assert http.get("/readyz").status_code == 200


@pytest.mark.slow
def test_doctor_asks_a_running_server_about_each_part(server, tmp_path):
    lines = mind2matter(tmp_path, "doctor", "--url", server.url).stdout.splitlines()
    for part in "gateway", "redis", "encoder", "captioner", "layout", "worker", "rasteriser":
        assert any(line.startswith(f"ok    {part}:") for line in lines), lines
