"""The Compose files, read by Compose itself, and their services run as plain processes."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import redis

from mind2matter import Client
from mind2matter_cli.launcher.redis_server import find_redis_server
from tests.processes import eventually, free_port, outside_settings, running

ROOT = Path(__file__).parents[2]
GPU = ["docker-compose.yml"]
CPU = [*GPU, "docker-compose.cpu.yml"]
KEY = "a-key-of-sixteen-letters"
SECRETS = {"MIND2MATTER_SECRET": "a-secret-of-sixteen", "MIND2MATTER_API_KEYS": f'{{"a":"{KEY}"}}'}


def services_of(files, outside=()):
    command = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(command[0]) or subprocess.call([*command, "version"]):
        pytest.skip("Docker Compose is not installed")
    options = [f"--file={name}" for name in files] + [f"--env-file={os.devnull}"]
    config = [*command, *options, "config", "--format=json"]
    variables = {name: os.environ[name] for name in ("PATH", "HOME")} | dict(outside)
    return json.loads(subprocess.check_output(config, cwd=ROOT, env=variables))["services"]


@pytest.mark.parametrize(("files", "on_gpu"), [(GPU, {"vllm", "splatter"}), (CPU, set())])
def test_both_variants_publish_only_the_gateway_and_only_on_loopback(files, on_gpu):
    services = services_of(files)
    assert (
        set(services) == {"gateway", "encoder", "captioner", "layout", "splatter", "redis"} | on_gpu
    )
    assert {name for name, service in services.items() if "deploy" in service} == on_gpu
    published = {
        (name, port["host_ip"]) for name, s in services.items() for port in s.get("ports", [])
    }
    assert published == {("gateway", "127.0.0.1")}
    assert "container_name" not in services["splatter"]  # a name would forbid --scale


def test_every_service_has_a_health_check_and_a_user_other_than_root():
    for name, service in services_of(GPU).items():
        assert service["healthcheck"]["test"], name
        if "build" in service:
            dockerfile = (ROOT / service["build"]["dockerfile"]).read_text()
            assert re.findall(r"^USER (\S+)", dockerfile, re.M) == ["mind2matter"]
        else:
            assert service["user"] != "root"


class Containers:
    """Stands in for the engine: loopback ports for the network, and folders for the volumes."""

    def __init__(self, services, folder):
        self.services, self.folder = services, folder
        self.ports = {port: free_port() for port in ("8000", "8001", "8002", "8003", "6379")}
        (folder / "bin").mkdir()
        (folder / "bin" / "redis-server").symlink_to(find_redis_server())

    def translate(self, word, service):
        word = re.sub(rf"0\.0\.0\.0|(?<=[/@])({'|'.join(self.services)})(?=:)", "127.0.0.1", word)
        word = re.sub("|".join(self.ports), lambda port: str(self.ports[port[0]]), word)
        for volume in service["volumes"]:
            if Path(word).is_relative_to(volume["target"]):
                folder = self.folder / volume["source"]
                folder.mkdir(exist_ok=True)
                return str(folder / Path(word).relative_to(volume["target"]))
        # Another container's volume: a service that uses it without mounting it must fail.
        return os.devnull if word.startswith("/") else word

    def process(self, service, command):
        """Popen's arguments. The weights stay where this machine has downloaded them."""
        variables = outside_settings() | {
            name: self.translate(value, service)
            for name, value in service.get("environment", {}).items()
            if value is not None and not name.startswith("HF_")
        }
        programs = sysconfig.get_path("scripts"), self.folder / "bin", os.environ["PATH"]
        variables["PATH"] = os.pathsep.join(map(str, programs))
        words = [self.translate(word, service) for word in command]
        return {"command": words, "env": variables, "cwd": self.folder}

    def is_healthy(self, service):
        options = self.process(service, service["healthcheck"]["test"][1:])
        return (
            subprocess.run(options.pop("command"), **options, capture_output=True).returncode == 0
        )


@pytest.mark.slow
def test_the_services_of_the_cpu_variant_complete_a_job(tmp_path, monkeypatch):
    services = services_of(CPU, SECRETS)
    if not shutil.which("redis-cli"):
        pytest.skip("Redis's health check needs redis-cli")
    containers = Containers(services, tmp_path)
    with ExitStack() as stack:
        processes = {}

        def await_health(name):
            def healthy():
                assert all(process.poll() is None for process in processes.values())
                return containers.is_healthy(services[name])

            eventually(healthy, patience=600, pause=1)

        # Only Redis is waited for: the others load side by side, to save time.
        for name in sorted(services, key=lambda name: name != "redis"):
            options = containers.process(services[name], services[name]["command"])
            processes[name] = stack.enter_context(running(**options))
            if name == "redis":
                await_health(name)
        for name in services:
            await_health(name)

        with pytest.raises(redis.AuthenticationError):
            redis.Redis(port=containers.ports["6379"], host="127.0.0.1").ping()
        for port, status in ("8000", 401), ("8001", 503):
            url = f"http://127.0.0.1:{containers.ports[port]}/models"
            assert httpx.get(url, trust_env=False).status_code == status

        monkeypatch.setenv("MIND2MATTER_API_KEY", KEY)
        with Client(f"http://127.0.0.1:{containers.ports['8000']}") as client:
            job = client.reconstruct(client.example(), quality="draft").wait(300)
            assert job.save(tmp_path / "out")["ply"].read_bytes().startswith(b"ply")
        assert job.decoding.labels[0].label in job.caption
