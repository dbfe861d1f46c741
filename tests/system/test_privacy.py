"""A marked sample is sent in every way, and then looked for everywhere."""

import io
import socket
import struct
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx
import mne
import numpy as np
import psutil
import pytest

from tests.cluster import Cluster, until
from tests.processes import eventually

MARK = 37.515625  # µV, exact in binary
TRACES = [b"37.5156", b"3.75156"] + [
    struct.pack(code, value) * 2
    for code in ("<d", ">d", "<f", ">f")
    for value in (MARK, MARK * 1e-6)
]
MEMORY = Path("/dev/shm")

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not MEMORY.is_dir(), reason="needs /dev/shm")]


def holds_mark(content):
    return any(trace in content for trace in TRACES)


def files_in(folder):
    for path in folder.rglob("*"):
        with suppress(OSError):
            yield path, path.read_bytes()


def files_open_in(process, folder):
    """Unlinked ones too, which is what a spooled upload would be."""
    with suppress(OSError):
        links = [str(fd.readlink()) for fd in Path(f"/proc/{process.pid}/fd").iterdir()]
        return [link for link in links if link.startswith(str(folder))]


def as_fif(example, epochs, folder):
    info = mne.create_info(example["channels"], example["sfreq"], "eeg")
    marked = mne.EpochsArray(epochs * 1e-6, info, tmin=example["tmin"], verbose=False)
    marked.save(folder / "marked-epo.fif", overwrite=True, verbose=False)
    return "marked-epo.fif", (folder / "marked-epo.fif").read_bytes()


def test_a_marked_sample_is_found_nowhere_even_after_kills_during_uploads(tmp_path):
    with (
        tempfile.TemporaryDirectory(dir=MEMORY) as uploads,
        Cluster(tmp_path / "system", upload_dir=uploads, log_level="debug") as cluster,
    ):
        cluster.start_service("encoder")
        cluster.start_gateway()
        cluster.await_answer("/models")
        http, example = cluster.http, cluster.http.get("/example").json()
        epochs = np.array(example["epochs"])
        epochs[:, :, :2] = MARK
        body = example | {"epochs": epochs.tolist()}
        fif, array = as_fif(example, epochs, tmp_path), io.BytesIO()
        np.save(array, epochs)
        assert holds_mark(fif[1]) and holds_mark(array.getvalue())

        rows = f"{MARK},{MARK}\n" * 300
        broken = [
            ("a.csv", rows),
            ("a.csv", f"Oz,Pz\n{rows}{MARK}x,{MARK},{MARK}\n"),
            ("a.edf", rows),
            ("a.vhdr", rows),
            ("a.npy", array.getvalue()[:5000]),
            (fif[0], fif[1][:20000]),
        ]
        changes = {"unit": "V"}, {"epochs": [MARK]}, {"epochs": str(MARK)}, {"channels": [[MARK]]}
        refused = [http.post("/reconstruct", json=body | change) for change in changes]
        refused += [http.post("/reconstruct", files={"file": file}) for file in broken]
        assert {reply.status_code for reply in refused} == {422}
        accepted = [
            http.post("/reconstruct", json=body, headers={"idempotency-key": "a"}),
            http.post("/reconstruct", files={"file": fif}, headers={"idempotency-key": "b"}),
        ]
        for reply in accepted:
            until(http, reply.json()["id"], status="queued")  # Redis holds its order

        # The encoder is killed while it reads a file, and the gateway while it receives one.
        large = as_fif(example, np.tile(epochs, (100, 1, 1)), tmp_path)
        request = http.build_request("POST", "/reconstruct", files={"file": large})
        content = request.read()
        head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        gateway, address = cluster.processes["gateway"], ("127.0.0.1", cluster.ports["gateway"])
        with socket.create_connection(address) as whole, socket.create_connection(address) as half:
            for connection, part in (half, content[:-1000]), (whole, content):
                connection.sendall(f"POST /reconstruct HTTP/1.1\r\n{head}\r\n".encode() + part)
            eventually(lambda: list(Path(uploads).glob("*/*")), pause=0.0005)
            cluster.kill("encoder")
            assert not files_open_in(psutil.Process(gateway.pid), cluster.folder / "tmp")
            cluster.kill("gateway")
        assert list(Path(uploads).iterdir())
        for name in "encoder", "gateway":
            cluster.restart(name)
        cluster.await_answer("/models")

        assert not list(Path(uploads).iterdir())
        assert not [reply.text for reply in refused + accepted if holds_mark(reply.content)]
        on_disk = dict(files_in(cluster.folder))  # Redis's log of every write, the logs, TMPDIR
        assert any(b'"embedding"' in content for content in on_disk.values())
        assert not [path for path, content in on_disk.items() if holds_mark(content)]
        with pytest.raises(httpx.HTTPStatusError):  # nor is the encoder open to a local stranger
            httpx.get(
                f"{cluster.settings['encoder_url']}/models", trust_env=False
            ).raise_for_status()
