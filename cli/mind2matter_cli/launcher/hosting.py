"""Host a service's app on a socket."""

import gc
import importlib
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from mind2matter.errors import InputError
from mind2matter.settings import Settings

LOOPBACK = "127.0.0.1"


def bind(host: str, port: int) -> socket.socket:
    """Take the port at once, since loading is slow; early callers wait. Port 0 is any free one."""
    # asyncio turns off Nagle's algorithm, which costs 40 ms a reply, only where TCP is named.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
        listener.listen()
    except (OSError, OverflowError) as error:
        listener.close()
        message = f"cannot listen on {host}:{port} ({error}): choose another with --port"
        raise InputError("port_unavailable", message) from error
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()
    return f"http://{host}:{port}"


def load_server(service: str, settings: Settings) -> uvicorn.Server:
    """Load all that the service needs, or raise the reason why it cannot start."""
    app = importlib.import_module(f"mind2matter_{service}.app").create_app(settings)
    gc.freeze()  # or collections walk all that was loaded, which stalls requests and the exit
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        timeout_keep_alive=75,  # longer than clients keep a connection, or they reuse a dying one
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


@contextmanager
def in_background(server: uvicorn.Server, listener: socket.socket) -> Iterator[None]:
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
