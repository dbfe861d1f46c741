import gzip
import resource
import socket

import psutil
import pytest

from tests.cluster import Cluster, submit

JSON = {"content-type": "application/json"}
HEADROOM = 400 * 2**20


def endless(start, piece):
    yield start
    for _ in range(300):
        yield piece * (2**20 // len(piece))


HOSTILE = {
    "values": ("/decode", lambda: endless(b'{"epochs":[[', b"0,"), {}, 413),
    "lists": ("/decode", lambda: endless(b'{"epochs":[', b"[],"), {}, 413),
    "fields": ("/decode", lambda: endless(b"{", b'"a":0,'), {}, 413),
    "spaces": ("/decode", lambda: endless(b"{", b" "), {}, 413),
    "caption": ("/generate", lambda: endless(b'{"caption":"', b"a"), {}, 413),
    "nested EEG": ("/decode", lambda: b'{"epochs":' + b"[" * 10**5 + b"]" * 10**5 + b"}", {}, 422),
    "nested layout": ("/generate", lambda: b'{"layout":' + b"[" * 10**5 + b"]" * 10**5, {}, 400),
    "gzip": ("/decode", lambda: gzip.compress(bytes(10**7)), {"content-encoding": "gzip"}, 415),
}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """A gateway with no worker, a short queue, and little memory to spare."""
    folder = tmp_path_factory.mktemp("capped")
    with Cluster(folder, {"MALLOC_ARENA_MAX": "1"}, max_queue=2) as cluster:
        cluster.start_gateway()
        if hasattr(resource, "prlimit"):
            pid = cluster.processes["gateway"].pid
            cap = psutil.Process(pid).memory_info().vms + HEADROOM
            resource.prlimit(pid, resource.RLIMIT_AS, (cap, cap))
        yield cluster


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_body_is_refused_under_a_memory_cap(capped, kind):
    path, body, headers, status = HOSTILE[kind]
    reply = capped.http.post(path, content=body(), headers=JSON | headers)
    assert (reply.status_code, bool(reply.json()["error"]["message"])) == (status, True)


def test_a_body_that_declares_too_much_is_refused_before_it_is_sent(capped):
    head = "POST /decode HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n"
    with socket.create_connection(("127.0.0.1", capped.ports["gateway"]), 60) as connection:
        connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_full_queue_refuses_before_encoding_but_still_answers_a_repeat(capped):
    http, key = capped.http, {"idempotency-key": "first"}
    first, _ = submit(http, "A cat.", **key), submit(http, "A dog.")
    refused = http.post("/reconstruct", json=http.get("/example").json())  # no encoder runs
    assert (refused.status_code, refused.json()["error"]["code"]) == (429, "queue_full")
    assert int(refused.headers["retry-after"]) > 0
    assert submit(http, "A cat.", **key) == first
    http.post(f"/jobs/{first}/cancel")
    submit(http, "A bird.")


@pytest.mark.parametrize(
    "change",
    [{"epochs": [[[0]]] * 5001}, {"epochs": [[[0]] * 1025]}, {"epochs": [[[0] * 65537]]}],
    ids=["epochs", "channels", "samples"],
)
def test_eeg_past_a_limit_is_refused_by_the_gateway_itself(capped, change):
    body = {"channels": ["Oz"], "sfreq": 256, "unit": "uV", "tmin": 0} | change
    reply = capped.http.post("/decode", json=body)
    assert (reply.status_code, "at most" in reply.text) == (422, True)
