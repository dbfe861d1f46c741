import pytest

from tests.cluster import Cluster


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path, retry_seconds=[0, 0]) as cluster:
        yield cluster


@pytest.fixture
def jobs(cluster):
    return cluster.jobs
