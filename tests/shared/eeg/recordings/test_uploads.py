import io
import logging
import signal
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.io import savemat

from mind2matter.eeg.recordings import companions, read_recording, read_uploads
from mind2matter.errors import InputError, UnavailableError
from mind2matter.scratch import sweep
from tests.shared.eeg.recordings.writers import WRITERS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def memory(tmp_path):
    (tmp_path / "memory").mkdir()
    return tmp_path / "memory"


@pytest.fixture
def saved(raw, tmp_path):
    def save(name):
        path = tmp_path / name
        WRITERS[name](raw, path)
        return [(file.name, file.read_bytes()) for file in [path, *companions(path)]]

    return save


def archive(save=np.savez, **arrays):
    buffer = io.BytesIO()
    save(buffer, sfreq=256, unit="uV", tmin=0, **arrays)
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["../up.fif", "..\\up.fif", "/up.fif", "C:\\a\\up.fif"])
def test_an_upload_stays_in_its_folder_and_leaves_nothing(saved, memory, name):
    [(_, content)] = saved("run_raw.fif")
    assert read_uploads([(name, content)], folder=memory).name == "up.fif"
    with pytest.raises(InputError, match="truncated"):
        read_uploads([(name, content[:300])], folder=memory)
    assert not list(memory.iterdir())
    assert not (memory.parent / "up.fif").exists()


@pytest.mark.parametrize("name", ["", "..", "a/..", "a\0.fif", "a\n.fif", "a" * 300 + ".fif"])
def test_a_name_that_is_no_plain_name_is_refused(memory, name):
    with pytest.raises(InputError, match="plain name"):
        read_uploads([(name, b"1")], folder=memory)


@pytest.mark.parametrize("names", [[], ["a.fif", "b.fif"], ["a.vhdr", "a.eeg", "b/a.eeg"]])
def test_an_upload_is_one_recording(memory, names):
    with pytest.raises(InputError, match="send one recording"):
        read_uploads([(name, b"1") for name in names], folder=memory)


def test_a_header_cannot_read_another_file_of_the_server(saved, memory, tmp_path):
    (name, header), *others = saved("run.vhdr")
    outside = header.replace(b"=run.", f"={tmp_path}/run.".encode())
    with pytest.raises(InputError, match="another folder"):
        read_uploads([(name, outside)], folder=memory)

    # The entry that MNE obeys is hidden behind a form feed, and a decoy comes later.
    (tmp_path / "secret.eeg").write_bytes(bytes(len(others[0][1])))
    hidden = header.replace(
        b"\nCodepage", f"\n\fDataFile={tmp_path}/secret.eeg\n\fCodepage".encode()
    )
    hidden = hidden.replace(b"DataFile=run.eeg", b"") + b"\nDataFile=run.eeg\n"
    assert read_uploads([(name, hidden), *others], folder=memory).data.any()


def test_a_split_fif_is_read_whole_and_only_from_its_own_folder(raw, memory, tmp_path):
    path = tmp_path / "long_raw.fif"
    raw.save(path, split_size=2**20 + 30_000)
    assert (tmp_path / "long_raw-1.fif").exists()
    assert read_recording(path).data.shape == (4, raw.n_times)
    (tmp_path / "lo-1.fif").write_bytes((tmp_path / "long_raw-1.fif").read_bytes())
    for following in (b"../../lo-1.fif", b"./long_raw.fif"):
        content = path.read_bytes().replace(b"long_raw-1.fif", following)
        with pytest.raises(InputError, match="not beside it"):
            read_uploads([(path.name, content)], folder=memory)


def test_hdf5_which_can_point_at_other_files_is_not_opened(memory):
    header = b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM"
    with pytest.raises(InputError, match=r"7\.3 format"):
        read_uploads([("run.set", header + bytes(512))], folder=memory)


def test_only_mnes_formats_need_the_folder(saved, tmp_path):
    absent = tmp_path / "absent"
    for name in ("run.npz", "run.csv", "run.xdf"):
        assert read_uploads(saved(name), folder=absent).events == {"1": 5, "2": 5}
    with pytest.raises(UnavailableError, match="MIND2MATTER_UPLOAD_DIR"):
        read_uploads(saved("run.edf"), folder=absent)


READING_FOR_EVER = """
import pathlib, sys
from mind2matter.eeg.recordings import uploads
uploads.read_recording = lambda *_, **__: (print(flush=True), sys.stdin.read())
uploads.read_uploads([("run.fif", b"EEG")], folder=pathlib.Path(sys.argv[1]))
"""


def test_a_sweep_deletes_what_a_killed_reader_left_and_spares_a_living_one(memory):
    (memory / "unrelated").write_text("kept")
    command = [sys.executable, "-c", READING_FOR_EVER, memory]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        sweep(memory)
        assert [path.name for path in memory.glob("*/*")] == ["run.fif"]
        reader.send_signal(signal.SIGKILL)
    sweep(memory)
    assert [path.name for path in memory.iterdir()] == ["unrelated"]


def zeros_npz(saved):
    return "a.npz", archive(np.savez_compressed, data=np.zeros((4, 2**24), np.int8))


def bzip2_npz(saved):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as file:
        file.writestr("data.npy", bytes(1000))
    return "a.npz", buffer.getvalue()


def weightless_events(saved):
    return "a.npz", archive(data=np.ones((2, 9)), events=np.empty(10**9, "V0"))


def zeros_set(saved):
    buffer = io.BytesIO()
    savemat(buffer, {"data": np.zeros((4, 2**24), np.int8)}, do_compression=True)
    return "a.set", buffer.getvalue()


def wide_csv(saved):
    rows = [",".join(f"c{n}" for n in range(5000)), *[",".join(["1"] * 5000)] * 3]
    return "a.csv", "\n".join(rows).encode() + b"\n" * 100_000


def boasting_xdf(saved):
    [(name, content)] = saved("run.xdf")
    return name, content.replace(struct.pack("<BI", 4, 10), struct.pack("<BI", 4, 2**31), 1)


def looping_fif(saved):
    [(name, content)] = saved("run_raw.fif")
    return name, content[:48] + struct.pack(">i", 36) + content[52:]


@pytest.mark.parametrize(
    ("bomb", "cause"),
    [
        (zeros_npz, "unpacks to over 50 times"),
        (bzip2_npz, "numpy.savez"),
        (weightless_events, "damaged"),
        (zeros_set, "unpacks to over 50 times"),
        (wide_csv, "unpacks to over 50 times"),
        (boasting_xdf, "damaged"),
        (looping_fif, "damaged"),
    ],
)
def test_a_file_that_claims_far_more_than_its_size_is_refused_unread(saved, memory, bomb, cause):
    files = [bomb(saved)]
    with pytest.raises(InputError, match=cause):  # and the reader is imported before the count
        read_uploads(files, folder=memory)
    tracemalloc.start()
    try:
        with pytest.raises(InputError):
            read_uploads(files, folder=memory)
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()


def test_a_marker_on_every_sample_cuts_no_epochs():
    times = np.arange(30_000) / 256
    content = archive(data=np.ones((4, len(times))), onsets=times, events=np.ones(len(times)))
    with pytest.raises(InputError, match="30,000 such events"):
        read_uploads([("a.npz", content)]).cut(None, -0.1, 0.8)


@pytest.mark.parametrize("name", ["run.csv", "run.xdf", "run.npz", "run_raw.fif", "run.set"])
def test_no_sample_reaches_an_error_or_a_log(raw, saved, memory, caplog, capsys, name):
    raw.apply_function(lambda signal: np.full_like(signal, 73.1942e-6))
    [(_, content)] = saved(name)
    caplog.set_level(logging.INFO)
    rng, said = np.random.default_rng(0), []
    for place in rng.integers(len(content), size=12):
        damaged = content[:place] + b"x'" + content[place + rng.choice([2, 5]) :]
        try:
            said.append(repr(read_uploads([(name, damaged)], folder=memory)))
        except InputError as error:
            said.append(f"refused: {error}")
    text = " ".join([*said, caplog.text, *capsys.readouterr()])
    assert "refused" in text and "1942" not in text and "73.19" not in text


def test_uploads_read_at_once_do_not_disturb_each_other(saved, memory):
    uploads = [saved(name) for name in ("run.xdf", "run.edf")] * 4
    with ThreadPoolExecutor(8) as pool:
        read = list(pool.map(lambda files: read_uploads(files, folder=memory), uploads))
    assert all(recording.events == {"1": 5, "2": 5} for recording in read)
