import signal
import subprocess
import sys
from contextlib import closing, suppress

import psutil

from mind2matter_cli.launcher.children import Children
from tests.processes import eventually, running

PARENT = """
import time
from mind2matter_cli.launcher.children import Children
children = Children()
children.start("sleeper", ["sleep", "600"], {})
print(flush=True)
time.sleep(600)
"""


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_children_end_with_a_parent_that_is_killed():
    with running([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        family = psutil.Process(parent.pid).children()
        assert "sleep" in [child.name() for child in family]
        parent.send_signal(signal.SIGKILL)
    eventually(lambda: not any(map(is_alive, family)), patience=20)


def test_a_dead_child_is_started_again(tmp_path):
    log = tmp_path / "starts"
    with closing(Children()) as children:
        children.start("brief", ["sh", "-c", 'echo "$WORD" >> "$0"', str(log)], {"WORD": "up"})
        eventually(children.dead)
        children.restart_dead()
        eventually(children.dead)
    assert log.read_text().split() == ["up", "up"]
