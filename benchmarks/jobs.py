"""From a request to files on disk: through each interface, cold and warm, by stage, with memory."""

import argparse
import json
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import mne
import numpy as np
import psutil

from mind2matter import Client
from mind2matter.schemas.jobs import Job
from mind2matter.schemas.scene import Quality
from mind2matter.settings import DEMO_MODEL, Settings
from tests.processes import mind2matter
from tests.system.server import Server, serve

EXAMPLE = json.loads((DEMO_MODEL / "example.json").read_text())
THREE_OBJECTS = "A teapot on a table next to a chair."


class Interfaces:
    """Each makes one job, from the demo's EEG or else from a caption, and saves its files."""

    def __init__(self, server: Server) -> None:
        self.server, self.out = server, server.folder / "out"
        self.out.mkdir()
        info = mne.create_info(EXAMPLE["channels"], EXAMPLE["sfreq"], "eeg")
        volts = np.array(EXAMPLE["epochs"]) * 1e-6
        self.epochs = mne.EpochsArray(volts, info, tmin=EXAMPLE["tmin"], verbose=False)
        self.file = server.folder / "trial-epo.fif"
        self.epochs.save(self.file, verbose=False)
        self._http = httpx.Client(base_url=server.url, timeout=600, trust_env=False)
        self._client = Client(server.url)

    def http(self, caption: str | None, quality: Quality) -> Job:
        path, body = ("/generate", {"caption": caption}) if caption else ("/reconstruct", EXAMPLE)
        events = self._http.post(path, json=body | {"quality": quality}).json()["events"]
        job = Job.model_validate_json(self._http.get(events).text.rpartition("\ndata: ")[2])
        assert job.files, job.error
        for kind, url in job.files.items():
            (self.out / kind).write_bytes(self._http.get(url).raise_for_status().content)
        return job

    def client(self, caption: str | None, quality: Quality) -> Job:
        if caption:
            job = self._client.generate(caption, quality=quality)
        else:
            job = self._client.reconstruct(self.epochs, quality=quality)
        job.wait().save(self.out)
        return job

    def command_line(self, caption: str | None, quality: Quality) -> Job:
        words = ("generate", caption) if caption else ("reconstruct", self.file)
        with tempfile.TemporaryDirectory() as out:
            options = "--url", self.server.url, "--quality", quality, "--out", out
            mind2matter(self.server.folder, *words, *options).check_returncode()
            return Job.model_validate_json(Path(out, "job.json").read_bytes())


def resident_bytes(server: Server) -> int:
    """The sum over its processes, which counts shared libraries once for each."""
    parent = psutil.Process(server.process.pid)
    return sum(process.memory_info().rss for process in [parent, *parent.children(recursive=True)])


@contextmanager
def sampling(server: Server) -> Iterator[list[int]]:
    samples, stop = [resident_bytes(server)], threading.Event()

    def sample() -> None:
        while not stop.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                samples.append(resident_bytes(server))

    threading.Thread(target=sample, daemon=True).start()
    yield samples
    stop.set()


def report(name: str, server: Server, run: Callable[[], Job], repeats: int) -> None:
    totals, jobs = [], []
    with sampling(server) as memory:
        for _ in range(repeats):
            start = time.perf_counter()
            jobs.append(run())
            totals.append(time.perf_counter() - start)
    stages = {stage: median(job.seconds[stage] for job in jobs) for stage in jobs[0].seconds}
    stages["outside the job"] = median(totals) - sum(stages.values())
    shares = ", ".join(f"{stage} {value:.2f}" for stage, value in stages.items() if value >= 0.005)
    print(f"| {name} | {median(totals):.2f} | {max(memory) / 1e9:.2f} | {shares} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1, help="the median is printed")
    parser.add_argument("--quality", action="append", choices=["draft", "standard", "fine"])
    args = parser.parse_args()
    print("| What | Seconds | Peak GB of the server | Seconds by stage |\n|---|---|---|---|")
    start = time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), library_dir=Settings().library_dir) as server,
    ):
        seconds, gigabytes = time.perf_counter() - start, resident_bytes(server) / 1e9
        print(f"| `serve`, until ready | {seconds:.2f} | {gigabytes:.2f} | |", flush=True)
        ways = Interfaces(server)
        for subject, caption in ("EEG, one object", None), ("Three objects", THREE_OBJECTS):
            report(f"{subject}, draft, HTTP, cold", server, partial(ways.http, caption, "draft"), 1)
            for quality in args.quality or ["draft", "standard"]:
                for way, run in (
                    ("HTTP", ways.http),
                    ("client", ways.client),
                    ("command line", ways.command_line),
                ):
                    name = f"{subject}, {quality}, {way}"
                    report(name, server, partial(run, caption, quality), args.repeats)


if __name__ == "__main__":
    main()
