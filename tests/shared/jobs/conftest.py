import pytest

from mind2matter.jobs.queue import JobQueue
from tests.processes import redis_server


@pytest.fixture
def redis_url(tmp_path):
    with redis_server(tmp_path) as (url, _):
        yield url


@pytest.fixture
def jobs(redis_url):
    return JobQueue(redis_url)
