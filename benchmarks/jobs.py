"""How long a one-object job takes on a warm server: by stage, and through each interface."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import mne
import numpy as np

from mind2matter import Client
from mind2matter.schemas.jobs import Job
from mind2matter.schemas.scene import Quality
from mind2matter.settings import Settings
from tests.processes import mind2matter
from tests.system.server import Server, serve


def over_http(server: Server, trial: Path, quality: Quality) -> Job:
    with httpx.Client(base_url=server.url, trust_env=False) as http:
        reply = http.post("/reconstruct", json=http.get("/example").json() | {"quality": quality})
        while not (job := Job(**http.get(reply.headers["location"]).json())).ended:
            time.sleep(0.1)
        assert job.files, job.error
        for url in job.files.values():
            http.get(url).raise_for_status()
    return job


def through_client(server: Server, trial: Path, quality: Quality) -> Job:
    with Client(server.url) as client:
        job = client.reconstruct(mne.read_epochs(trial, verbose=False), quality=quality)
        job.wait().save(server.folder / "out")
    return job


def from_command_line(server: Server, trial: Path, quality: Quality) -> Job:
    options = "--url", server.url, "--quality", quality, "--out", server.folder / "out"
    mind2matter(server.folder, "reconstruct", trial, *options).check_returncode()
    return Job.model_validate_json((server.folder / "out" / "job.json").read_bytes())


def save_example(server: Server) -> Path:
    example = Client(server.url).example()
    info = mne.create_info(example.channels, example.sfreq, "eeg")
    epochs = mne.EpochsArray(
        np.array(example.epochs) * 1e-6, info, tmin=example.tmin, verbose=False
    )
    epochs.save(server.folder / "trial-epo.fif", verbose=False)
    return server.folder / "trial-epo.fif"


def report(name: str, run: Callable[[], Job], repeats: int) -> None:
    totals, jobs = [], []
    for _ in range(repeats):
        start = time.perf_counter()
        jobs.append(run())
        totals.append(time.perf_counter() - start)
    stages = {stage: median(job.seconds[stage] for job in jobs) for stage in jobs[0].seconds}
    shares = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in stages.items())
    print(f"{name:28} {median(totals):6.2f} s   {shares}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="the median is printed")
    parser.add_argument("--quality", action="append", choices=["draft", "standard", "fine"])
    args = parser.parse_args()
    start = time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), library_dir=Settings().library_dir) as server,
    ):
        print(f"{'serve, until ready':28} {time.perf_counter() - start:6.2f} s", flush=True)
        trial = save_example(server)
        report("first job, draft", partial(through_client, server, trial, "draft"), 1)
        for quality in args.quality or ["draft", "standard"]:
            for way in over_http, through_client, from_command_line:
                name = f"{quality}, {way.__name__.replace('_', ' ')}"
                report(name, partial(way, server, trial, quality), args.repeats)


if __name__ == "__main__":
    main()
