"""One server for most system tests, holding the demo model and one trained on real EEG."""

import httpx
import mne
import numpy as np
import pandas as pd
import pytest

from mind2matter import Client
from mind2matter.settings import DEMO_MODEL
from tests.conftest import REAL_DATA
from tests.processes import mind2matter
from tests.system.server import serve
from tests.system.static_site import static_site

SUBJECT = "muse-n170/subject1"
CHANNELS = ["TP9", "AF7", "AF8", "TP10"]


@pytest.fixture(scope="package")
def other_site(tmp_path_factory):
    """A front-end's own origin, which the server allows."""
    with static_site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture(scope="package")
def server(tmp_path_factory, other_site):
    folder = tmp_path_factory.mktemp("server")
    models = ["--model", DEMO_MODEL]
    if runs := sorted((REAL_DATA / SUBJECT).glob("*.csv")):
        events = "--event", "1=house", "--event", "2=face"
        trained = mind2matter(folder, "train", *runs[:5], *events, "--out", folder / "subject1")
        assert trained.returncode == 0, trained.stderr
        models += ["--model", folder / "subject1"]
    with serve(
        folder,
        *models,
        "--models-dir",
        folder / "models",
        cors_origins=[other_site.url],
        checkpoint_seconds=0.5,
    ) as server:
        yield server


@pytest.fixture(scope="package")
def http(server):
    with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as http:
        yield http


@pytest.fixture(scope="package")
def client(server):
    with Client(server.url) as client:
        yield client


@pytest.fixture
def example(http):
    return http.get("/example").json() | {"model": "demo"}


@pytest.fixture(scope="package")
def sixth_run(real_data):
    return sorted((real_data / SUBJECT).glob("*.csv"))[5]


@pytest.fixture(scope="package")
def sixth_epochs(sixth_run):
    """Cut by pandas and MNE alone, as a user's own code would."""
    table = pd.read_csv(sixth_run)
    info = mne.create_info(CHANNELS, 256, "eeg")
    raw = mne.io.RawArray(table[CHANNELS].to_numpy().T * 1e-6, info, verbose=False)
    markers = table.iloc[:, -1].to_numpy()
    events = np.array([[onset, 0, markers[onset]] for onset in np.flatnonzero(markers)], int)
    kinds = {"house": 1, "face": 2}
    return mne.Epochs(raw, events, kinds, -0.2, 0.9, baseline=None, preload=True, verbose=False)
