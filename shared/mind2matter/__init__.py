"""Mind2Matter: from EEG to a caption, a layout and a 3D Gaussian-splat scene."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mind2matter.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> Any:
    """Every module of the project imports this one, so the client loads only when asked for."""
    if name == "Client":
        from mind2matter.client import Client

        return Client
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
