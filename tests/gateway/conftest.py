"""A gateway with keys, Redis and one scripted worker, each a real process."""

import pytest

from tests.cluster import Cluster

KEYS = {name: f"{name}-0123456789abcdef" for name in ("ada", "bo", "cy")}


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    settings = {
        "api_keys": KEYS,
        "cors_origins": ["https://lab.example"],
        "checkpoint_seconds": 0.1,
    }
    folder = tmp_path_factory.mktemp("gateway")
    with Cluster(folder, retry_seconds=[0, 0], requests_per_minute=10**6, **settings) as cluster:
        cluster.start_scripted_worker()
        cluster.start_gateway()
        yield cluster


@pytest.fixture(scope="package")
def ada(cluster):
    return cluster.caller(KEYS["ada"])


@pytest.fixture(scope="package")
def bo(cluster):
    return cluster.caller(KEYS["bo"])


@pytest.fixture
def gate(tmp_path):
    """A job with the caption `until GATE` runs until this file exists."""
    yield tmp_path / "gate"
    (tmp_path / "gate").touch()
