import json

import pytest

from mind2matter_cli.main import main
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.runs import simulate_run


def test_it_lists_channels_rate_events_and_quality(tmp_path, capsys):
    raw = simulate_run(Design(classes=2, channels=4, trials=40), 0)
    raw.apply_function(lambda signal: signal * 0, "P7").save(tmp_path / "run_raw.fif")
    capsys.readouterr()
    main(["inspect", str(tmp_path), "--json"])
    summary = json.loads(capsys.readouterr().out)
    assert (summary["sfreq"], summary["events"]["11"]) == (128, 5)
    assert [channel["state"] for channel in summary["channels"]] == ["good", "good", "flat", "good"]
    main(["inspect", str(tmp_path)])
    text = capsys.readouterr().out
    assert "4 simulated EEG channels, 128 Hz" in text
    assert "no signal on P7" in text


def test_a_file_that_cannot_be_read_hides_no_other(tmp_path, capsys):
    (tmp_path / "a.edf").touch()
    simulate_run(Design(classes=2, channels=4, trials=8), 0).save(tmp_path / "b_raw.fif")
    with pytest.raises(SystemExit, match=r"a\.edf is empty"):
        main(["inspect", str(tmp_path)])
    assert "b_raw.fif: 4 simulated EEG channels" in capsys.readouterr().out


def test_a_missing_file_is_one_plain_message(tmp_path):
    with pytest.raises(SystemExit, match="no file"):
        main(["inspect", str(tmp_path / "run.edf")])
