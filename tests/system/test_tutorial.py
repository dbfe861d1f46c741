"""Each command of the tutorial, in order and as it is written."""

import json
import re
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.lsl import confined_lsl
from tests.processes import COMMAND, environment, running
from tests.system.server import serve

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")
WITH_RECORDINGS, WITHOUT = TUTORIAL.split("## Without any recording")


def follow(text, folder, url=None, model=None):
    """What each command printed. A server that holds `model` stands for `train` and `serve`."""
    lsl, printed, skipped = confined_lsl(), {}, ("train", "serve") if url else ()
    with ExitStack() as background:
        for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
            if language == "python":
                exec(block, names := {})
                assert isinstance(names.pop("markers"), lsl.StreamOutlet)
                continue
            for _, name, *words in map(shlex.split, block.splitlines()):
                chosen = ["--model", model] if model and name in ("reconstruct", "live") else []
                command = [*COMMAND, name, *chosen, *words]
                options = {"cwd": folder, "env": environment(folder, url=url or "")}
                if name in skipped:
                    continue
                if name == "serve":
                    url = background.enter_context(serve(folder, words[0], folder / words[1])).url
                elif words[-1:] == ["&"]:
                    background.enter_context(running(command[:-1], **options))
                else:
                    printed[name] = subprocess.check_output(
                        command, **options, text=True, timeout=900
                    )
    return printed


def saved_job(folder):
    assert (folder / "scene.ply").stat().st_size > 10_000
    return json.loads((folder / "job.json").read_text("utf-8"))


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_tutorial_leads_from_recordings_to_scenes(request, sixth_run, tmp_path, whole):
    (tmp_path / "runs").mkdir()
    for run in sorted(sixth_run.parent.glob("*.csv"))[:5]:
        (tmp_path / "runs" / run.name).symlink_to(run)
    (tmp_path / "new.csv").symlink_to(sixth_run)

    shared = () if whole else (request.getfixturevalue("server").url, "subject1")
    printed = follow(WITH_RECORDINGS, tmp_path, *shared)
    assert "No fault found." in printed["inspect"]
    for label in "face", "house":  # from the file, and from its replay
        job = saved_job(tmp_path / label)
        assert job["decoding"]["labels"][0]["label"] == label
        assert job["decoding"]["verdict"] == "decoded"
        assert job["id"] in printed["jobs"]
    assert len(saved_job(tmp_path / "street")["layout"]["objects"]) == 2


@pytest.mark.slow
def test_the_tutorial_works_without_any_recording(tmp_path):
    with serve(tmp_path) as server:
        printed = follow(WITHOUT, tmp_path, server.url)
    assert "simulated" in printed["live"]
    assert "umbrella" in saved_job(tmp_path / "umbrella")["caption"]
