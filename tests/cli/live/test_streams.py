"""Real LSL streams, on loopback."""

import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from uuid import uuid4

import numpy as np
import psutil
import pytest

from mind2matter.eeg.recordings import read_recording
from mind2matter.eeg.spec import InputSpec
from mind2matter.errors import InputError, UnavailableError
from mind2matter.schemas.decoding import ModelInfo
from mind2matter_cli.live.inlets import EEGInlet, MarkerInlet, find_stream, open_streams
from mind2matter_cli.live.listening import EventChoice, Listener
from mind2matter_cli.live.playing import Player
from tests.lsl import confined_lsl
from tests.processes import eventually, running

MUSE = "TP9", "AF7", "AF8", "TP10"
PATIENCE = 60


@pytest.fixture(scope="module")
def lsl():
    yield confined_lsl()
    gc.collect()  # an outlet closes when it is collected, and later tests must not find it


def model(**spec):
    return ModelInfo.model_construct(input=InputSpec(channels=MUSE, **spec), events={"2": "face"})


def headset(lsl, channels=MUSE, unit="microvolts"):
    info = lsl.StreamInfo(uuid4().hex, "EEG", len(channels), 256, "float32", uuid4().hex)
    info.set_channel_names(channels)
    info.set_channel_units(unit)
    return lsl.StreamOutlet(info)


def connect(lsl, outlet):
    return EEGInlet(lsl, find_stream(lsl, "EEG", outlet.name, PATIENCE), PATIENCE, MUSE, None)


def connections():
    return {(link.laddr, link.raddr) for link in psutil.Process().net_connections() if link.raddr}


def test_a_replayed_muse_run_gives_the_epochs_of_its_file(lsl, real_data):
    recording = read_recording(sorted(real_data.glob("muse-n170/subject1/*.csv"))[5])
    expected, _ = recording.cut(["2"], -0.1, 0.8, latency=0.02)
    earlier = connections()  # such as an idle one to the model hub, from another test
    player = Player(lsl, recording, "run")
    names = {"eeg_name": "run", "markers_name": "run-markers"}
    eeg, markers = open_streams(lsl, MUSE, **names, with_markers=True, unit=None, patience=PATIENCE)
    listener = Listener(model(latency=0.02), eeg, markers, ["Face"])
    with ThreadPoolExecutor() as threads:
        threads.submit(player.play, 60)
        epochs = np.stack(list(islice(listener.epochs(PATIENCE), len(expected) - 1)))
        peers = {far.ip for _, far in connections() - earlier}
    assert peers == {"127.0.0.1"}
    assert (eeg.unit, listener.tmin - 0.02) == ("uV", pytest.approx(expected.tmin))

    # To first order, a shift in time is a difference in proportion to the slope.
    expected = expected.data[:-1]  # the last one ends with the file
    slopes = np.gradient(expected, axis=-1)
    shifts = ((epochs - expected) * slopes).sum((1, 2)) / (slopes**2).sum((1, 2))
    print(f"{len(epochs)} epochs, shifted by at most {np.nanmax(np.abs(shifts)):.3f} samples")
    assert np.array_equal(np.isnan(shifts), np.isnan(expected).any((1, 2)))
    assert np.nanmax(np.abs(shifts)) < 0.5
    assert np.nanmean((epochs - expected) ** 2) < np.nanmean(np.diff(expected) ** 2) / 4


SEND_MARKER = """
import sys, numpy
from mind2matter_cli.live.library import load_lsl
lsl = load_lsl(network=False)
outlet = lsl.StreamOutlet(lsl.StreamInfo("elsewhere", "Markers", 1, 0, "int32", "elsewhere"))
for line in sys.stdin:
    outlet.push_sample(numpy.array([2]), float(line))
"""


def test_markers_from_a_machine_with_another_clock_are_corrected(lsl):
    ahead = ["unshare", "--map-root-user", "--time", "--monotonic", "1000"]
    if sys.platform != "linux" or subprocess.run([*ahead, "true"]).returncode:
        pytest.skip("no time namespaces")
    outlet = headset(lsl)
    command = [*ahead, sys.executable, "-c", SEND_MARKER]
    with running(command, stdin=subprocess.PIPE, text=True) as sender:
        eeg = connect(lsl, outlet)
        markers = MarkerInlet(lsl, find_stream(lsl, "Markers", "elsewhere", PATIENCE), PATIENCE)
        now = lsl.local_clock()
        print(now + 1000, file=sender.stdin, flush=True)
        [(onset, code)] = eventually(lambda: list(markers.pull(eeg)))
    assert (onset, code) == (pytest.approx(now, abs=0.02), "2")


def test_an_absent_stream_is_reported_with_those_that_are_there(lsl):
    outlet = headset(lsl)
    find_stream(lsl, "EEG", outlet.name, PATIENCE)
    with pytest.raises(UnavailableError, match=f"no stream named 'Muse'.*{outlet.name}.*--network"):
        find_stream(lsl, "EEG", "Muse", 1.5)


def test_two_headsets_are_never_chosen_between(lsl):
    outlets = headset(lsl), headset(lsl)
    with pytest.raises(InputError, match=r"several streams are of type EEG.*--stream") as caught:
        for _ in range(10):  # on a busy machine, one may answer late
            find_stream(lsl, "EEG", None, PATIENCE)
    assert all(outlet.name in caught.value.message for outlet in outlets)


@pytest.mark.parametrize(
    ("described", "message"),
    [
        ({"channels": ["TP9", "AF7", "O1"]}, "wrong channels: AF8, TP10 are missing.*O1"),
        ({"unit": "counts"}, "no known unit; give --unit"),
    ],
)
def test_a_stream_that_does_not_suit_the_model_is_refused(lsl, described, message):
    outlet = headset(lsl, **described)
    with pytest.raises(InputError, match=message):
        connect(lsl, outlet)


def test_windows_need_no_markers_and_a_stall_is_reported(lsl):
    outlet = headset(lsl, ["AUX", *reversed(MUSE)], unit="0")
    eeg = connect(lsl, outlet)
    samples = np.arange(600 * 5, dtype=np.float32).reshape(600, 5)
    outlet.push_chunk(samples, lsl.local_clock() + np.arange(600) / 256)
    listener = Listener(model(tmin=0, tmax=1), eeg, None, [])
    first, second = islice(listener.epochs(PATIENCE), 2)
    assert eeg.unit == "V"
    assert first == pytest.approx(samples[:257, :0:-1].T, abs=0.1)
    assert second == pytest.approx(samples[256:513, :0:-1].T, abs=5.1)
    with pytest.raises(UnavailableError, match=f"{outlet.name}' has sent no EEG for 0.3 s"):
        next(listener.epochs(0.3))


def test_markers_of_several_kinds_are_never_pooled_unasked():
    choice = EventChoice([], {})
    assert choice.admits("1")
    with pytest.raises(InputError, match=r"--event: 1 \(×1\), 2 \(×1\)"):
        choice.admits("2")
