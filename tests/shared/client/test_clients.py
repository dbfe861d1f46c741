"""Both clients against a server that fails on cue."""

import asyncio
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mind2matter import AsyncClient, Client
from mind2matter.client import links
from mind2matter.errors import InputError, Mind2MatterError, NotFoundError, UnavailableError
from tests.processes import free_port

HANG_UP = None
FILES = {"ply": "/jobs/a/scene.ply?signature=1", "turntable": "/jobs/a/turntable.mp4"}


def job(status="queued", **fields):
    return 200, {"id": "a", "status": status, **fields}


def refusal(status, **headers):
    return status, {"error": {"code": "its_code", "message": "its message"}}, headers


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.heard.append(self)
        if (reply := self.server.script.pop(0)) is not HANG_UP:
            status, body, headers = (*reply, {})[:3]
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = answer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(links, "FIRST_PAUSE", 0.001)
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.script, server.heard = [], []
        monkeypatch.setenv("MIND2MATTER_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("MIND2MATTER_API_KEY", "the-key\n")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(params=["blocking", "async"])
def ways(request, server):
    """A client, and what gives the result of one of its calls."""
    if request.param == "blocking":
        with Client() as client:
            yield client, lambda result: result
    else:
        with asyncio.Runner() as runner:
            client = AsyncClient()
            yield client, runner.run
            runner.run(client.close())


def test_each_try_of_a_submission_carries_one_key_and_the_whole_file(server, ways, tmp_path):
    client, run = ways
    (tmp_path / "run.csv").write_text("the samples")
    server.script = [HANG_UP, refusal(503), refusal(429, retry_after="0"), job(), job()]
    assert run(client.reconstruct(tmp_path / "run.csv")).id == "a"
    run(client.reconstruct(tmp_path / "run.csv"))
    *tries, other = (request.headers["idempotency-key"] for request in server.heard)
    assert tries == [tries[0]] * 4 and other != tries[0]
    assert all(b"the samples" in request.body for request in server.heard)


@pytest.mark.parametrize(
    ("replies", "error"),
    [
        ([refusal(422)], InputError),
        ([refusal(404)], NotFoundError),
        ([refusal(500)], Mind2MatterError),
        ([refusal(503)] * 4, UnavailableError),
        ([refusal(429, retry_after="3600")], UnavailableError),
    ],
)
def test_an_error_carries_the_servers_message(server, ways, replies, error):
    client, run = ways
    server.script = list(replies)
    with pytest.raises(error, match="its message") as caught:
        run(client.generate("A house."))
    assert (caught.value.code, len(server.heard)) == ("its_code", len(replies))


def test_waiting_outlasts_an_outage_and_reports_each_update(server, ways):
    client, run = ways
    server.script = [job(), *[HANG_UP] * 5, job("running", progress=0.5), job("succeeded")]
    seen = []
    run(run(client.job("a")).wait(progress=lambda update: seen.append(update.status)))
    assert seen == ["running", "succeeded"]


@pytest.mark.parametrize(
    ("state", "error", "message"),
    [
        (job("failed", error={"code": "no_exemplar", "message": "add one"}), Exception, "add one"),
        (job("canceled"), Mind2MatterError, "was canceled"),
        (job("running"), TimeoutError, "still running"),
    ],
)
def test_waiting_raises_unless_the_job_succeeds(server, ways, state, error, message):
    client, run = ways
    server.script = [state] * 2
    with pytest.raises(error, match=message):
        run(run(client.job("a")).wait(0))


def test_the_key_goes_to_the_api_and_not_with_a_download(server, ways, tmp_path):
    client, run = ways
    server.script = [*[job("succeeded", files=FILES)] * 2, (200, "splats"), (200, "video")]
    paths = run(run(client.job("a")).save(tmp_path))
    assert (paths["ply"].name, paths["ply"].read_text()) == ("scene.ply", '"splats"')
    keys = [request.headers["authorization"] for request in server.heard]
    assert keys == ["Bearer the-key", "Bearer the-key", None, None]


def test_a_failed_download_leaves_the_earlier_scene(server, ways, tmp_path):
    client, run = ways
    (tmp_path / "scene.ply").write_text("earlier")
    server.script = [*[job("succeeded", files=FILES)] * 2, (200, "splats"), refusal(404)]
    with pytest.raises(NotFoundError):
        run(run(client.job("a")).save(tmp_path))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_listing_follows_the_pages(server, ways):
    client, run = ways
    server.script = [(200, {"jobs": [{"id": name}], "next": name}) for name in "abc"]
    assert [one.id for one in run(client.jobs(2))] == ["a", "b"]
    assert server.heard[1].path == "/jobs?limit=1&cursor=a"


def test_a_notebook_gets_the_turntable_and_a_caption_as_text(server, ways):
    client, run = ways
    server.script = [job("succeeded", files=FILES, caption="<script>"), (200, "video")]
    page = run(client.job("a"))._repr_html_()
    assert '<video src="data:video/mp4;base64,InZpZGVvIg=="' in page
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_the_blocking_client_works_inside_a_loop_as_in_jupyter(server, monkeypatch, capsys):
    async def cell():
        with Client() as client:
            client.job("a").wait()

    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    server.script = [job(), job("running", stage="shaping", progress=0.5), job("succeeded")]
    asyncio.run(cell())
    assert any("50%" in bar and "shaping" in bar for bar in capsys.readouterr().err.split("\r"))


def test_a_wrong_address_or_id_is_named(server):
    server.script = [(200, "another program")]
    with Client() as client:
        with pytest.raises(UnavailableError, match="not as a Mind2Matter server"):
            client.models()
        with pytest.raises(NotFoundError, match="not a job's id"):
            client.job("../models")
    url = f"http://127.0.0.1:{free_port()}"
    with Client(url) as client, pytest.raises(UnavailableError, match=f"{url}.*does not answer"):
        client.models()


TYPED = """
from typing import assert_type
from mind2matter import AsyncClient, Client
from mind2matter.client import AsyncRemoteJob, RemoteJob

assert_type(Client().reconstruct("run.csv", event=1).wait(), RemoteJob)
Client().generate("A house.", quality="best")  # type: ignore[arg-type]
Client().decode("run.csv", modell="me")  # type: ignore[call-arg]

async def main() -> None:
    assert_type(await AsyncClient().jobs(), list[AsyncRemoteJob])
"""


@pytest.mark.slow
def test_a_type_checker_knows_both_clients(tmp_path):
    (program := tmp_path / "typed.py").write_text(TYPED)
    done = subprocess.run([sys.executable, "-m", "mypy", program], capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
