"""A warm `/decode?caption=false` through `serve`.

python -m benchmarks.decode_latency

One Muse epoch as JSON, beside MNE and pyRiemann behind a plain FastAPI route; then 80 and 800
simulated epochs of 128 channels at 256 Hz, which `Client` sends in binary.
"""

import http.client
import json
import multiprocessing
import socket
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import mne
import numpy as np
import psutil
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from benchmarks.decoding import (
    PARTICIPANTS,
    STIMULI,
    fit_classical,
    fit_unguarded,
    muse_study,
    read_runs,
    simulated_study,
)
from mind2matter import Client
from mind2matter.eeg.epochs import Epochs, from_array
from mind2matter.model_folder import read_card
from mind2matter_cli.launcher.hosting import LOOPBACK, bind
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.runs import simulate_run
from mind2matter_encoder.participant import Participant
from tests.system.server import serve

ROUNDS, REQUESTS = 6, 100  # the two sides take turns, and the first round only warms them
CAP = Design(classes=10, channels=128, sfreq=256, runs=2, test_runs=0, trials=150)
CAP_ENCODERS = ("linear", "xdawn")
Timings = list[tuple[float, float]]  # of each request: wall-clock and the server's CPU time, in ms


class PeerRequest(BaseModel):
    epochs: list[list[list[float]]]
    sfreq: float


def run_peer(epochs: Epochs, codes: np.ndarray, listener: socket.socket) -> None:
    """The classical decoder, as a lab would serve it: one process, and no checks of its input."""

    def band_pass(data: np.ndarray, sfreq: float) -> np.ndarray:
        return mne.filter.filter_data(data, sfreq, 1, 30, method="iir", verbose=False)

    decoder = fit_classical(band_pass(epochs.data.astype(float), epochs.sfreq), codes)
    app = FastAPI()

    @app.post("/decode")
    def decode(body: PeerRequest) -> list[float]:
        return decoder.predict_proba(band_pass(np.array(body.epochs), body.sfreq))[0].tolist()

    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=75)).run([listener])


def timed(request: Callable[[], object], count: int, server: int) -> Timings:
    def busy() -> float:
        return sum(psutil.Process(server).cpu_times()[:2])

    before, times = busy(), []
    for _ in range(count):
        start = time.perf_counter()
        request()
        times.append((time.perf_counter() - start) * 1000)
    each = (busy() - before) / count * 1000
    return [(wall, each) for wall in times]


def print_row(name: str, timings: Timings, alone: str = "") -> None:
    wall, busy = np.array(timings).T
    middle, tail = np.percentile(wall, [50, 99])
    print(f"| {name} | {middle:.1f} | {tail:.1f} | {busy.mean():.1f} | {alone} |", flush=True)


def post_round(port: int, server: int, body: bytes) -> Timings:
    def post() -> None:
        connection.request(
            "POST", "/decode?caption=false", body, {"content-type": "application/json"}
        )
        reply = connection.getresponse()
        text = reply.read()
        assert reply.status == 200, text

    with closing(http.client.HTTPConnection(LOOPBACK, port)) as connection:
        return timed(post, REQUESTS, server)


def compare_one_epoch(epochs: Epochs, codes: np.ndarray, port: int, server: int) -> None:
    fields = {"channels": epochs.channels, "sfreq": epochs.sfreq, "tmin": epochs.tmin, "unit": "uV"}
    samples = epochs.data[:1].astype(float).round(3).tolist()
    body = json.dumps({"epochs": samples, "model": "muse", **fields}).encode()
    with bind(LOOPBACK, 0) as listener:
        peer = multiprocessing.get_context("fork").Process(
            target=run_peer, args=(epochs, codes, listener), daemon=True
        )
        peer.start()
        sides = {"ours": (port, server), "MNE and pyRiemann": (listener.getsockname()[1], peer.pid)}
    rounds = [
        {name: post_round(*side, body) for name, side in sides.items()} for _ in range(ROUNDS)
    ]
    peer.kill()
    for name in sides:
        print_row(f"1 Muse epoch, {name}", [each for turn in rounds[1:] for each in turn[name]])


def cap_epochs(count: int) -> Epochs:
    """Viewings of one object: twenty, repeated with noise so that no two are the same."""
    raw = simulate_run(CAP.model_copy(update={"trials": 20, "block": 20}), CAP.runs)
    cut = mne.Epochs(raw, tmin=-0.1, tmax=0.8, baseline=None, preload=True, verbose="error")
    data = cut.get_data(units="uV")[np.arange(count) % len(cut)]
    data += np.random.default_rng(0).standard_normal(data.shape)
    return from_array(data, raw.ch_names, CAP.sfreq, "uV", -0.1)


def time_many_epochs(epochs: Epochs, folder: Path, client: Client, server: int) -> None:
    fields = {"channels": list(epochs.channels), "sfreq": epochs.sfreq, "tmin": epochs.tmin}
    send = partial(
        client.decode, epochs.data, caption=False, unit="uV", model=folder.name, **fields
    )
    send()
    participant = Participant(folder, read_card(folder))
    tracemalloc.start()
    start = time.thread_time()
    participant.encode(epochs)
    busy = (time.thread_time() - start) * 1000
    megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    name = f"{len(epochs)} epochs of 128 channels, {folder.name}"
    print_row(
        name, timed(send, max(400 // len(epochs), 2), server), f"{busy:.0f} ms, {megabytes:.0f} MB"
    )


def main() -> None:
    threadpool_limits(1, "blas")  # as in our services; the peer inherits it
    runs, cap = read_runs(PARTICIPANTS[0]), simulated_study(CAP)
    models = {name: fit_unguarded(cap, [name]) for name in CAP_ENCODERS}
    models["muse"] = fit_unguarded(muse_study(runs[:-1]), ["xdawn"])
    epochs, codes = runs[-1].cut(STIMULI, -0.1, 0.8)
    whole = np.isfinite(epochs.data).all((1, 2))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for name, model in models.items():
            (folder / name).mkdir()
            model.save(folder / name)
        with serve(folder, *(f"--model={folder / name}" for name in models)) as server:
            print("| Request | Median ms | 99th percentile | Server CPU ms | Decoding alone |")
            print("|---|---|---|---|---|")
            port, pid = int(server.url.rpartition(":")[2]), server.process.pid
            compare_one_epoch(epochs.take(whole), codes[whole], port, pid)
            with Client(server.url) as client:
                for many in map(cap_epochs, (80, 800)):
                    for name in CAP_ENCODERS:
                        time_many_epochs(many, folder / name, client, pid)


if __name__ == "__main__":
    main()
