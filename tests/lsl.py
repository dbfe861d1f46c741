"""Lab Streaming Layer, confined to loopback and to ports and a session that are the tests' own."""

import functools
import os
import socket
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from uuid import uuid4

import pytest

from mind2matter_cli.live.library import THIS_MACHINE, load_lsl

PORTS = 32


def _free_ports():
    """The first of a free range, below the ports that the system hands out."""
    for attempt in range(100):
        first = 20_000 + (os.getpid() + attempt) % 150 * 2 * PORTS
        with suppress(OSError), ExitStack() as held:
            for port in range(first, first + PORTS + 1):
                for kind in socket.SOCK_DGRAM, socket.SOCK_STREAM:
                    held.enter_context(socket.socket(type=kind)).bind(("127.0.0.1", port))
            return first
    pytest.fail("no free range of ports")


@functools.cache
def _configuration():
    first, folder = _free_ports(), tempfile.TemporaryDirectory()
    Path(folder.name, "lsl_api.cfg").write_text(
        f"{THIS_MACHINE}[lab]\nSessionID = {uuid4().hex}\n"
        f"[ports]\nMulticastPort = {first}\nBasePort = {first + 1}\nPortRange = {PORTS}\n"
    )
    return folder  # the cache keeps it until the process ends


def confined_lsl():
    """The library. From now on, the processes that tests start are confined with it."""
    pytest.importorskip("mne_lsl")
    os.environ["LSLAPICFG"] = str(Path(_configuration().name, "lsl_api.cfg"))
    return load_lsl(network=False)
