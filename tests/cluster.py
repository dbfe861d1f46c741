"""The parts of a deployment as separate processes on loopback, for tests to stop and kill."""

import json
import secrets
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from mind2matter.jobs.queue import JobQueue
from mind2matter.settings import Settings
from mind2matter_cli.launcher.redis_server import private_redis
from tests.processes import COMMAND, environment, eventually, free_port, running

SERVICES = "gateway", "encoder", "captioner", "layout"
SCRIPTED_WORKER = [sys.executable, str(Path(__file__).with_name("scripted_worker.py"))]


class Cluster(ExitStack):
    """Begins with Redis alone. Each process has a name, and logs to `logs/NAME.log`."""

    def __init__(self, folder, variables=None, **settings):
        super().__init__()
        self.folder, self.processes, self._recipes = folder, {}, {}
        for name in "logs", "tmp":
            (folder / name).mkdir(parents=True)
        self.ports = {name: free_port() for name in SERVICES}
        urls = {f"{name}_url": f"http://127.0.0.1:{port}" for name, port in self.ports.items()}
        self.url = urls.pop("gateway_url")
        self._redis, redis_url = self.enter_context(private_redis(folder / "data"))
        self.settings = urls | {"redis_url": redis_url, "secret": secrets.token_hex()} | settings
        self._variables = {"TMPDIR": str(folder / "tmp")} | (variables or {})
        self.jobs = JobQueue(Settings(**self.settings))
        self.http = self.caller()

    def __enter__(self):
        self.start("redis", self._redis)
        eventually(self.jobs.ping)
        return self

    def caller(self, key=None):
        headers = {"authorization": f"Bearer {key}"} if key else {}
        http = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
        return self.enter_context(http)

    def start(self, name, command, **settings):
        variables = environment(self.folder, **self.settings | settings) | self._variables
        self._recipes[name] = command, variables
        return self.restart(name)

    def restart(self, name):
        command, variables = self._recipes[name]
        with (self.folder / "logs" / f"{name}.log").open("ab") as log:
            process = running(command, env=variables, stdout=log, stderr=subprocess.STDOUT)
            self.processes[name] = self.enter_context(process)
        return self.processes[name]

    def kill(self, name):
        self.processes[name].kill()
        self.processes[name].wait()

    def start_service(self, name, **settings):
        self.start(name, [*COMMAND, "service", name, f"--port={self.ports[name]}"], **settings)

    def start_gateway(self, **settings):
        self.start_service("gateway", **settings)
        self.await_answer("/healthz")

    def start_scripted_worker(self, name="worker", **settings):
        return self.start(name, SCRIPTED_WORKER, **settings)

    def await_answer(self, path):
        def answers():
            with suppress(httpx.TransportError):
                return self.http.get(path).is_success

        eventually(answers, patience=600, pause=0.1)

    def log(self, name):
        """Its JSON lines."""
        lines = (self.folder / "logs" / f"{name}.log").read_text().splitlines()
        return [json.loads(line) for line in lines if line.startswith("{")]

    def stored(self, job_id):
        home = self.folder / "data" / "results" / job_id
        return sorted(str(path.relative_to(home)) for path in home.rglob("*") if path.is_file())


def submit(http, caption, **headers):
    reply = http.post("/generate", json={"caption": caption, "quality": "draft"}, headers=headers)
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def until(http, job_id, **wanted):
    """The job, once its fields are as wanted."""

    def look():
        job = http.get(f"/jobs/{job_id}").json()
        if wanted.items() <= job.items():
            return job
        assert job.get("status") not in ("succeeded", "failed", "canceled"), job

    return eventually(look, patience=180)
