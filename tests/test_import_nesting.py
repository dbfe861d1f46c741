import subprocess
import sys

import pytest

HEAVY = {"torch", "transformers", "numba", "mne", "scipy", "sklearn"}
HELP = """
import contextlib, io
from mind2matter_cli.main import COMMANDS, main
for words in [], *([name] for name in COMMANDS):
    with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
        main([*words, "--help"])
"""


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import mind2matter", HEAVY | {"numpy", "httpx", "pydantic"}),
        ("from mind2matter import Client; Client()", HEAVY | {"fastapi", "redis"}),
        ("import mind2matter_gateway.app", HEAVY),
        (HELP, HEAVY),
    ],
    ids=["package", "client", "gateway", "help"],
)
def test_light_entry_points_load_no_heavy_library(program, unwanted):
    listing = f"{program}\nimport sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert unwanted.isdisjoint(loaded)
