"""Host a service's app on a socket."""

import gc
import importlib
import ipaddress
import resource
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn
from threadpoolctl import threadpool_limits

from mind2matter.errors import InputError
from mind2matter.scratch import sweep
from mind2matter.settings import Settings
from mind2matter.web.secret import SecretGuard

LOOPBACK = "127.0.0.1"


def require_guard(service: str, host: str, settings: Settings) -> None:
    """Nothing listens beyond loopback without asking callers who they are."""
    with suppress(ValueError):
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return
    if service == "gateway" and not settings.api_keys:
        advice = """set MIND2MATTER_API_KEYS='{"NAME": "KEY"}', with 16 characters or more a key"""
    elif service != "gateway" and not settings.secret:
        advice = "give every service one MIND2MATTER_SECRET, of 16 characters or more"
    else:
        return
    raise InputError("no_guard", f"--host {host} would let in anyone who can reach it: {advice}")


def bind(host: str, port: int) -> socket.socket:
    """Take the port at once, since loading is slow; early callers wait. Port 0 is any free one."""
    # asyncio turns off Nagle's algorithm, which costs 40 ms a reply, only where TCP is named.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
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
    """The URL at which this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def load_server(service: str, settings: Settings) -> uvicorn.Server:
    """Load all that the service needs, or raise the reason why it cannot start."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would put EEG on a disk
    if service == "encoder":
        sweep(settings.upload_dir)
    app = importlib.import_module(f"mind2matter_{service}.app").create_app(settings)
    if service != "gateway" and settings.secret:
        app.add_middleware(SecretGuard, secret=settings.secret)
    # On an epoch's small matrices, NumPy's threads cost far more than they save.
    threadpool_limits(1, "blas")
    gc.freeze()  # or collections walk all that was loaded, which stalls requests and the exit
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # it would hold signed URLs
        proxy_headers=False,
        timeout_keep_alive=75,  # longer than clients keep a connection, or they reuse a dying one
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(config)
    app.state.stopping = lambda: server.should_exit
    return server


@contextmanager
def in_background(server: uvicorn.Server, listener: socket.socket) -> Iterator[None]:
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
