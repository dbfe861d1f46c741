"""The client against a real gateway that asks for keys."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from mind2matter import Client
from mind2matter.errors import AccessError
from tests.cluster import Cluster

KEY = "a-key-for-the-tests"


def test_a_key_gets_a_job_through_a_restart_of_the_gateway(tmp_path):
    with Cluster(tmp_path, api_keys={"me": KEY}) as cluster, ThreadPoolExecutor() as threads:
        cluster.start_scripted_worker()
        cluster.start_gateway()
        with Client(cluster.url, api_key="another") as stranger, pytest.raises(AccessError):
            stranger.jobs()
        with Client(cluster.url, api_key=KEY) as client:
            job = client.generate(f"until {tmp_path / 'go'}")
            cluster.kill("gateway")
            waiting = threads.submit(job.wait, 300)
            cluster.restart("gateway")
            (tmp_path / "go").touch()
            assert waiting.result().save(tmp_path / "out")["ply"].read_text().startswith("attempt")
