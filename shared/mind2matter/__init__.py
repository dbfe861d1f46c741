"""Mind2Matter: from EEG to a caption, a layout and a 3D Gaussian-splat scene."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mind2matter.client import AsyncClient, Client

__all__ = ["AsyncClient", "Client"]


def __getattr__(name: str) -> Any:
    """Every module of the project imports this one, so the clients load only when asked for."""
    if name in __all__:
        from mind2matter import client

        return getattr(client, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
