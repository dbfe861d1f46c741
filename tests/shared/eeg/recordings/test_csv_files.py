import re

import numpy as np
import pytest

from mind2matter.eeg.recordings import read_recording
from mind2matter.errors import InputError

VALUES = np.random.default_rng(0).normal(0, 30, (400, 5)).round(3)
VALUES[300, 1] = -1234.5
MARKERS = {100: 1, 250: 2}
MUSE = "timestamps,TP9,AF7,AF8,TP10,Right AUX,Marker0\n" + "".join(
    ",".join(f"{x:.3f}" for x in [149958 + n / 256, *row]) + f",{MARKERS.get(n, 0)}\n"
    for n, row in enumerate(VALUES)
)
HEADER, BODY = MUSE.split("\n", 1)
EUROPEAN = MUSE.replace(",", ";").replace(".", ",")
PLAIN = MUSE.replace("TP9", "Cz")


def read(tmp_path, text, **given):
    (tmp_path / "run.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_recording(tmp_path / "run.csv", **given)


SAVED_AS = {
    "clean": MUSE,
    "semicolons and decimal commas": EUROPEAN,
    "quoted decimal commas": re.sub(r"[^;\n]+", r'"\g<0>"', EUROPEAN).replace(";", ","),
    "tabs": MUSE.replace(",", "\t"),
    "spaces around cells": MUSE.replace(",", " , "),
    "a byte-order mark": "\ufeff" + MUSE,
    "CRLF": MUSE.replace("\n", "\r\n"),
    "empty rows": "\n,,,,,,\n" + MUSE.replace(",1\n", ",1\n\n,,,,,,\n  \n") + "\n\n",
    "a title": "Session 3, faces and houses\nRate,256\n\n" + MUSE,
    "a padded title": "Session 3;;;;;;\n" + EUROPEAN,
    "a row of units": f"{HEADER}\ns,uV,uV,uV,uV,uV,\n{BODY}",
    "comments and a repeated header": MUSE.replace(",1\n", f",1\n# blink\n{HEADER}\n"),
    "other letter case": HEADER.swapcase() + "\n" + BODY,
    "an older Muse header": MUSE.replace("Marker0", "Marker"),
    "trailing separators": MUSE.replace("\n", ",\n"),
    "no final newline": MUSE.rstrip(),
    "markers as floats": re.sub(r"\d\n", lambda end: f"{end[0][0]}.0\n", BODY).join(
        [HEADER + "\n", ""]
    ),
    "empty cells for no marker": MUSE.replace(",0\n", ",\n"),
    "grouped digits": EUROPEAN.replace("-1234,500", "-1.234,500"),
    "a true minus sign": MUSE.replace("-", "\u2212"),
    "everything at once": "\ufeffRun 1\r\n\r\n" + EUROPEAN.upper().replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_csv_reads_alike_however_it_was_saved(tmp_path, way):
    recording = read(tmp_path, SAVED_AS[way])
    assert [name.upper() for name in recording.channels] == ["TP9", "AF7", "AF8", "TP10"]
    assert recording.sfreq == 256
    np.testing.assert_allclose(recording.data, VALUES[:, :4].T, rtol=1e-6)
    assert dict(zip(recording.onsets, map(int, recording.codes), strict=True)) == MARKERS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MUSE.replace(".", ","), "line 2 has more cells.*decimal commas"),
        (MUSE.replace("-1234.500", "-1234,500"), "line 302 has more cells"),
        (EUROPEAN.replace("-1234,500", "-1.234"), "line 302: AF7 holds '-#.###'"),
        (MUSE.replace("-1234.500", "oops"), "line 302: AF7 holds 'oops'"),
        (BODY, "needs a header"),
        (HEADER, "needs a header"),
        (HEADER + "\n" + "".join(BODY.splitlines(keepends=True)[::-1]), "runs backwards"),
        (MUSE.encode("utf-16"), "not UTF-8"),
        (PLAIN, "--unit"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_an_ambiguous_csv_gets_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_the_rate_comes_from_timestamps_in_seconds_or_milliseconds_or_from_the_user(tmp_path):
    def timed(step):
        return "time,Cz,Pz\n" + "".join(f"{n * step},{n % 7},{n % 5}\n" for n in range(500))

    assert read(tmp_path, timed(0.002), unit="uV").sfreq == 500
    assert read(tmp_path, timed(4), unit="uV").sfreq == 250
    assert read(tmp_path, timed(1), unit="uV", sfreq=128).sfreq == 128
    with pytest.raises(InputError, match="--sfreq"):
        read(tmp_path, timed(1), unit="uV")


def test_lost_samples_spoil_the_epochs_that_span_them(tmp_path):
    lines = MUSE.splitlines(keepends=True)
    recording = read(tmp_path, "".join(lines[:120] + lines[200:]))
    epochs, _ = recording.cut(None, 0, 0.15)
    assert np.isnan(epochs.data).any((1, 2)).tolist() == [True, False]


def test_a_marker_held_for_several_samples_is_one_event(tmp_path):
    markers = ["", "", "Cat", "Cat", "Cat", "dog", "", "Cat"]
    text = "Cz,Pz,Oz,label\n" + "".join(f"{n},1,2,{code}\n" for n, code in enumerate(markers))
    recording = read(tmp_path, text, unit="uV", sfreq=100)
    assert recording.onsets.tolist() == [2, 5, 7]
    assert recording.events == {"Cat": 2, "dog": 1}


def test_columns_that_log_the_experiment_are_no_channels(tmp_path):
    rows = "".join(f"{n % 7},{n // 9},{n % 5},{n % 2},{n % 3},1\n" for n in range(50))
    recording = read(tmp_path, "Cz,Trial,Pz,class,is_target,run\n" + rows, unit="uV", sfreq=100)
    assert recording.channels == ("Cz", "Pz")


def test_a_real_muse_run_cuts_as_mne_cut_it(real_data):
    path = min((real_data / "muse-n170" / "subject1").iterdir())
    epochs, codes = read_recording(path).cut(["1", "2"], -0.1, 0.8)
    peer, peer_codes = read_recording(real_data / "formats/muse-run1-epo.fif").cut(["1", "2"], 0, 0)
    assert codes.tolist() == peer_codes.tolist()
    assert epochs.tmin == peer.tmin
    np.testing.assert_allclose(epochs.data, peer.data, atol=1e-3)
