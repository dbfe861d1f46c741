import pytest
from fastapi import UploadFile
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from mind2matter.errors import UnavailableError
from mind2matter.schemas.jobs import ReconstructRequest
from mind2matter.web import body_limit, create_service

SAMPLE = 73512.625
BODY = {"epochs": [[[SAMPLE]]], "channels": ["Oz"], "sfreq": 256, "unit": "uV", "tmin": 0}


@pytest.fixture(scope="module")
def client():
    app = create_service("The test service")

    @app.post("/decode")
    def take(body: ReconstructRequest):
        if body.model == "down":
            raise UnavailableError("down", "it is down")
        if body.model == "bug":
            raise RuntimeError(body.epochs)

    @app.post("/inspect")
    def upload(file: UploadFile):
        return {"on_disk": file.file.name is not None}

    return TestClient(app, raise_server_exceptions=False)


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"unit": "volts"}, 422, "unit: Input should be 'V', 'mV', 'uV' or 'a.u.', not 'volts'"),
        ({"sfrq": 1}, 422, "sfrq is not a known field"),
        ({"epochs": [[[1, "x"]]]}, 422, "epochs[0][0][1]: Input should be a valid number"),
        ({"model": "down"}, 503, "it is down"),
        ({"model": "bug"}, 500, "The test service failed with RuntimeError"),
    ],
)
def test_a_failure_names_its_cause(client, change, status, message):
    reply = client.post("/decode", json=BODY | change)
    assert reply.status_code == status
    assert reply.json()["error"]["message"].startswith(message)
    assert str(SAMPLE) not in reply.text


@given(
    st.sampled_from([*BODY, "quality", "unknown"]),
    st.recursive(
        st.just([[SAMPLE]]),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
        max_leaves=3,
    ),
    st.sampled_from(list(BODY)),
)
def test_no_error_quotes_a_sample_wherever_it_was_put(client, field, samples, missing):
    body = {name: value for name, value in (BODY | {field: samples}).items() if name != missing}
    reply = client.post("/decode", json=body)
    assert reply.status_code == 422
    assert "73512" not in reply.text


@pytest.mark.parametrize("content", [b" " * 2000, iter([b" " * 500] * 4)], ids=["sized", "chunked"])
def test_a_body_over_the_limit_is_refused(client, monkeypatch, content):
    monkeypatch.setattr(body_limit, "MAX_JSON_BYTES", 1000)
    reply = client.post("/decode", content=content, headers={"content-type": "application/json"})
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


def test_the_log_of_a_bug_has_its_place_and_no_sample(client, caplog):
    client.post("/decode", json=BODY | {"model": "bug"})
    assert "raise RuntimeError(body.epochs)" in caplog.text
    assert "73512" not in caplog.text


def test_a_large_upload_stays_in_memory(client):
    assert client.post("/inspect", files={"file": bytes(5 * 2**20)}).json() == {"on_disk": False}
