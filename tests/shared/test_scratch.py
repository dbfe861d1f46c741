import subprocess
import sys

from mind2matter.scratch import scratch_folder, sweep

DIE_WHILE_WRITING = """
import os, pathlib, sys
from mind2matter.scratch import scratch_folder
with scratch_folder(pathlib.Path(sys.argv[1])) as folder:
    (folder / "run.edf").touch()
    os.kill(os.getpid(), 9)
"""


def test_a_sweep_takes_what_a_killed_process_left_and_nothing_else(tmp_path):
    subprocess.run([sys.executable, "-c", DIE_WHILE_WRITING, tmp_path])
    assert list(tmp_path.rglob("run.edf"))
    (tmp_path / "other").mkdir()
    with scratch_folder(tmp_path) as folder:
        (folder / "run.fif").touch()
        sweep(tmp_path)
        assert {path.name for path in tmp_path.rglob("*")} == {"other", folder.name, "run.fif"}
