"""A warm `/decode?caption=false` of one epoch, beside MNE and pyRiemann behind a FastAPI route."""

import argparse
import http.client
import json
import multiprocessing
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from mind2matter import Client
from mind2matter.schemas.decoding import EpochsRequest, ModelInfo
from mind2matter.settings import DEMO_MODEL
from mind2matter_cli.launcher.hosting import LOOPBACK, bind
from tests.system.server import serve

ROUNDS, REQUESTS = 6, 100  # the two sides take turns, and the first round only warms them


def noise(model: ModelInfo, count: int) -> np.ndarray:
    """In µV, with a margin around the model's window. Neither side's time depends on the values."""
    spec = model.input
    samples = round((spec.tmax - spec.tmin + 0.2) * spec.sfreq)
    return np.random.default_rng(0).normal(0, 10, (count, len(spec.channels), samples)).round(3)


def run_peer(model: ModelInfo, listener: object) -> None:
    """The classical decoder, as a lab would serve it: one process, and no checks of its input."""
    import mne
    import uvicorn
    from fastapi import FastAPI
    from pyriemann.estimation import XdawnCovariances
    from pyriemann.tangentspace import TangentSpace
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")  # as our services do

    def band_pass(epochs: np.ndarray) -> np.ndarray:
        return mne.filter.filter_data(epochs, model.input.sfreq, 1, 30, method="iir", verbose=False)

    steps = XdawnCovariances(2, estimator="oas"), TangentSpace(), LogisticRegression()
    labels = np.repeat(model.labels, 20)
    decoder = make_pipeline(*steps).fit(band_pass(noise(model, len(labels))), labels)
    app = FastAPI()

    @app.post("/decode")
    def decode(body: EpochsRequest) -> list[float]:
        return decoder.predict_proba(band_pass(np.array(body.epochs)))[0].tolist()

    config = uvicorn.Config(app, log_level="warning", timeout_keep_alive=75)
    uvicorn.Server(config).run([listener])


def milliseconds(port: int, body: bytes) -> list[float]:
    times = []
    with closing(http.client.HTTPConnection(LOOPBACK, port)) as connection:
        for _ in range(REQUESTS):
            start = time.perf_counter()
            headers = {"content-type": "application/json"}
            connection.request("POST", "/decode?caption=false", body, headers)
            reply = connection.getresponse()
            text = reply.read()
            times.append((time.perf_counter() - start) * 1000)
            assert reply.status == 200, text
    return times


def compare(model: ModelInfo, our_port: int) -> None:
    spec, epoch = model.input, noise(model, 1)
    fields = {"channels": spec.channels, "sfreq": spec.sfreq, "unit": "uV", "model": model.name}
    body = json.dumps({"epochs": epoch.tolist(), "tmin": spec.tmin - 0.1, **fields}).encode()
    with bind(LOOPBACK, 0) as listener:
        peer = multiprocessing.Process(target=run_peer, args=(model, listener), daemon=True)
        peer.start()
        ports = {"mind2matter": our_port, "MNE and pyRiemann": listener.getsockname()[1]}
    rounds = [[milliseconds(port, body) for port in ports.values()] for _ in range(ROUNDS)]
    peer.kill()
    print(f"{model.name}: {model.encoder}, {len(model.labels)} labels, epoch of {epoch.shape[1:]}")
    for name, times in zip(ports, np.array(rounds[1:]).swapaxes(0, 1), strict=True):
        middle, tail = np.percentile(times, [50, 99])
        print(f"  {name:18} median {middle:5.2f} ms, 99th percentile {tail:5.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="folders to time beside the demo's")
    flags = [f"--model={folder}" for folder in [DEMO_MODEL, *parser.parse_args().models]]
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder), *flags) as server:
        for model in Client(server.url).models():
            compare(model, int(server.url.rpartition(":")[2]))


if __name__ == "__main__":
    main()
