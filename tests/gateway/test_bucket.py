"""Results in a real S3 server, SeaweedFS, with a worker that shares no folder with the gateway."""

import json
import shutil
import signal

import pytest

from tests.cluster import Cluster, submit, until
from tests.processes import NO_CLOUD, eventually, free_port

boto3 = pytest.importorskip("boto3")
pytestmark = pytest.mark.skipif(not shutil.which("weed"), reason="SeaweedFS is not installed")

ACCESS, SECRET = "tester", "a-secret-for-this-test"


def seaweed(folder, s3_port):
    """On loopback alone, and with no telemetry."""
    folder.mkdir()
    keys = [{"accessKey": ACCESS, "secretKey": SECRET}]
    identity = {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = "master", "volume", "filer", "s3"
    flags = {f"{part}.{port}": free_port() for part in parts for port in ("port", "port.grpc")} | {
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.raftHashicorp": "true",  # it elects itself in a second, not in fifteen
        "master.electionTimeout": "1s",
        "master.volumeSizeLimitMB": 16,
        "volume.max": 50,
        "volume.minFreeSpace": "1MiB",
        "dir": folder,
        "s3.port": s3_port,
        "s3.port.iceberg": 0,
        "s3.config": folder / "s3.json",
        "s3.localSocket": folder / "s3.sock",
        "filer.localSocket": folder / "filer.sock",
    }
    return ["weed", "server", "-s3", *(f"-{name}={value}" for name, value in flags.items())]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    aws = NO_CLOUD | {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": ACCESS,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_DEFAULTS_MODE": "legacy",
        "no_proxy": "127.0.0.1",
    }
    settings = {"store_url": "s3://scenes/lab", "retry_seconds": [0], "checkpoint_seconds": 0.1}
    with Cluster(folder, aws, **settings) as cluster:
        cluster.start("weed", seaweed(folder / "weed", port))
        with pytest.MonkeyPatch.context() as patch:
            for name, value in aws.items():
                patch.setenv(name, value)
            cluster.s3 = boto3.Session().client("s3")
        cluster.start_scripted_worker(data_dir=folder / "another machine", drain_seconds=0)
        cluster.start_gateway()

        def make_bucket():
            try:
                return cluster.s3.create_bucket(Bucket="scenes")
            except Exception:
                return None

        eventually(make_bucket, pause=0.5)
        yield cluster


def objects(cluster, job_id):
    found = cluster.s3.list_objects_v2(Bucket="scenes", Prefix=f"lab/{job_id}/")
    return [entry["Key"].split("/", 2)[2] for entry in found.get("Contents", [])]


def test_checkpoints_and_files_pass_through_the_bucket_and_go_with_the_job(cluster, gate):
    http = cluster.http
    job_id = submit(http, f"until {gate}")
    eventually(lambda: cluster.jobs.find(job_id).checkpoint)
    cluster.processes["worker"].send_signal(signal.SIGTERM)
    cluster.processes["worker"].wait(120)
    gate.touch()
    cluster.restart("worker")

    url = until(http, job_id, status="succeeded")["files"]["ply"]
    whole = http.get(url).text
    assert whole.startswith("attempt 2") and "from step 0" not in whole
    part = http.get(url, headers={"range": "bytes=8-"})
    assert (part.status_code, part.text) == (206, whole[8:])
    assert http.get(url, headers={"range": "bytes=999999999-"}).text == whole
    eventually(lambda: objects(cluster, job_id) == ["2/scene.ply"])
    assert not list(cluster.folder.glob("*/results"))
    http.delete(f"/jobs/{job_id}")
    assert objects(cluster, job_id) == []


@pytest.mark.slow
def test_while_the_store_is_down_the_cause_is_told_and_then_all_resumes(cluster):
    http = cluster.http
    kept, unwanted = (until(http, submit(http, "A cat."), status="succeeded") for _ in range(2))
    cluster.kill("weed")
    reply = http.get(kept["files"]["ply"])
    assert (reply.status_code, reply.json()["error"]["code"]) == (503, "store_failed")
    assert "s3://scenes/lab" in http.get("/readyz").json()["parts"]["store"]
    assert until(http, submit(http, "A dog."), status="failed")["error"]["code"] == "store_failed"
    assert http.delete(f"/jobs/{unwanted['id']}").status_code == 204

    cluster.restart("weed")
    eventually(lambda: http.get(kept["files"]["ply"]).is_success, pause=1)
    until(http, submit(http, "A bird."), status="succeeded")
    eventually(lambda: objects(cluster, unwanted["id"]) == [], pause=1)
