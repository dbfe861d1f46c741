"""The job contract."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.cluster import submit, until
from tests.processes import COMMAND, environment, eventually


def events_of(reply):
    for line in reply.iter_lines():
        field, _, value = line.partition(": ")
        if field == "id":
            event_id = value
        elif field == "data":
            yield event_id, json.loads(value)


def test_queued_jobs_move_up_when_one_ahead_is_canceled(ada, gate):
    until(ada, submit(ada, f"until {gate}"), status="running")
    queued = [submit(ada, "A cat.") for _ in range(3)]
    assert [ada.get(f"/jobs/{one}").json()["queue_position"] for one in queued] == [1, 2, 3]
    assert ada.post(f"/jobs/{queued[0]}/cancel").json()["status"] == "canceled"
    assert [ada.get(f"/jobs/{one}").json()["queue_position"] for one in queued] == [None, 1, 2]


@pytest.mark.parametrize("caption", ["until /nowhere", "call"])
def test_cancel_frees_the_worker_and_leaves_no_file(cluster, ada, caption):
    endless, following = submit(ada, caption), submit(ada, "A cat.")
    until(ada, endless, status="running")
    canceled = ada.post(f"/jobs/{endless}/cancel").json()
    done = until(ada, following, status="succeeded")
    assert ada.get(f"/jobs/{endless}").json() == canceled
    assert (canceled["status"], canceled["files"], cluster.stored(endless)) == (
        "canceled",
        None,
        [],
    )
    assert ada.post(f"/jobs/{following}/cancel").json() == done


@pytest.mark.parametrize("status", ["running", "succeeded"])
def test_delete_removes_the_record_and_the_files(cluster, ada, gate, status):
    job_id = submit(ada, f"until {gate}", **{"idempotency-key": status})
    eventually(lambda: cluster.stored(job_id))
    if status == "succeeded":
        gate.touch()
    until(ada, job_id, status=status)
    assert ada.delete(f"/jobs/{job_id}").status_code == 204
    assert ada.get(f"/jobs/{job_id}").status_code == 404
    assert job_id not in ada.get("/jobs").text
    eventually(lambda: not cluster.stored(job_id) and not cluster.jobs.redis.keys(f"*{job_id}*"))
    assert submit(ada, "Another.", **{"idempotency-key": status}) != job_id


def test_pages_give_each_job_once_while_others_come_and_go(cluster):
    cy = cluster.caller(cluster.settings["api_keys"]["cy"])
    submitted = [submit(cy, "A cat.") for _ in range(5)]
    seen, cursor = [], ""
    while cursor is not None:
        page = cy.get("/jobs", params={"limit": 2, "cursor": cursor}).json()
        seen += [job["id"] for job in page["jobs"]]
        cursor = page["next"]
        submit(cy, "A newer cat.")
        cy.delete(f"/jobs/{seen[-1]}")
    assert seen == submitted[::-1]


def test_twenty_requests_with_one_idempotency_key_make_one_job(ada, bo):
    key = {"idempotency-key": "trial 12"}
    with ThreadPoolExecutor(20) as pool:
        (job_id,) = set(pool.map(lambda _: submit(ada, "One of twenty.", **key), range(20)))
    assert ada.get("/jobs?limit=50").text.count("One of twenty.") == 1
    other = ada.post("/generate", json={"caption": "A dog."}, headers=key)
    assert (other.status_code, other.json()["error"]["code"]) == (422, "idempotency_mismatch")
    assert submit(bo, "One of twenty.", **key) != job_id


def test_events_carry_previews_resume_after_a_drop_and_end_with_the_job(cluster, ada, gate):
    browser = cluster.http
    url = ada.get(f"/jobs/{submit(ada, f'until {gate}')}").json()["events"]
    with browser.stream("GET", url) as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        last, shown = next((i, job) for i, job in events_of(reply) if job["preview"])
    assert browser.get(shown["preview"]).text.startswith("picture")

    with ExitStack() as stack:
        streams = [
            events_of(
                stack.enter_context(browser.stream("GET", url, headers={"last-event-id": last}))
            )
            for _ in range(3)
        ]
        assert next(job for _, job in streams[0] if job["preview"] != shown["preview"])
        gate.touch()
        for stream in streams:
            ids, jobs = zip(*stream, strict=True)
            progress = [job["progress"] for job in (shown, *jobs)]
            assert progress == sorted(progress)
            assert (jobs[-1]["status"], jobs[-1]["preview"]) == ("succeeded", None)
    assert browser.get(url, headers={"last-event-id": ids[-1]}).status_code == 204
    assert browser.get(url).text.count("data: ") == 1
    assert browser.get(shown["preview"]).status_code == 200


def test_a_stream_ends_when_its_job_is_deleted(ada, gate):
    job_id = submit(ada, f"until {gate}")
    with ada.stream("GET", f"/jobs/{job_id}/events") as reply:
        next(events := events_of(reply))
        ada.delete(f"/jobs/{job_id}")
        assert all(job["status"] != "succeeded" for _, job in events)


@pytest.mark.parametrize(
    ("caption", "status", "code", "attempts"),
    [
        ("refuse", "failed", "refused", 1),
        ("stumble 2", "succeeded", None, 3),
        ("stumble 9", "failed", "unreachable", 3),
    ],
)
def test_only_passing_faults_are_retried(cluster, ada, caption, status, code, attempts):
    job = until(ada, submit(ada, caption), status=status)
    assert (job["error"] or {}).get("code") == code
    assert cluster.jobs.find(job["id"]).attempt == attempts


def test_metrics_and_status_tell_of_the_queue_the_workers_and_failures(cluster, ada, gate):
    until(ada, submit(ada, "A cat."), status="succeeded")
    until(ada, submit(ada, "refuse"), status="failed")
    until(ada, submit(ada, f"until {gate}"), status="running")
    submit(ada, "A cat.")
    samples = {
        (sample.name.removeprefix("mind2matter_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(ada.get("/metrics").text)
        for sample in family.samples
    }
    assert [samples[name,] for name in ("queue_depth", "jobs_running", "workers")] == [1, 1, 1]
    assert samples["oldest_wait_seconds",] > 0
    assert samples["failures_total", "refused"] >= 1
    assert samples["stage_seconds_bucket", "1800", "storing"] == samples["jobs_total", "succeeded"]

    key = cluster.settings["api_keys"]["ada"]
    variables = environment(cluster.folder, url=cluster.url, api_key=key)
    done = subprocess.run([*COMMAND, "status"], env=variables, capture_output=True, text=True)
    assert "Queued:     1, the oldest for" in done.stdout
    assert "refused" in done.stdout
    assert (done.returncode, "the encoder at" in done.stderr) == (1, True)
