import pytest

from mind2matter.eeg.recordings import find_recordings, read_recording
from tests.encoder.studies import fit, simulated_study


@pytest.fixture(scope="session")
def muse_runs(real_data):
    """Each participant's runs."""
    return {
        name: [read_recording(path) for path in find_recordings([real_data / "muse-n170" / name])]
        for name in ("subject1", "subject3")
    }


@pytest.fixture(scope="session")
def captioned_model():
    return fit(simulated_study(captions=True), "xdawn")[0]
