"""The encoders that `train` chooses among. Only the networks load torch."""

from importlib import import_module

from mind2matter_encoder.encoders.base import Encoder
from mind2matter_encoder.encoders.linear import LinearEncoder
from mind2matter_encoder.encoders.power import PowerEncoder
from mind2matter_encoder.encoders.xdawn import XdawnEncoder

CLASSICAL: dict[str, type[Encoder]] = {
    "xdawn": XdawnEncoder,
    "linear": LinearEncoder,
    "power": PowerEncoder,
}
NETWORKS = ("mlp", "paper", "eegnet", "deepnet", "conformer")
ENCODERS = (*CLASSICAL, *NETWORKS)


def encoder_class(name: str) -> type[Encoder]:
    if name in NETWORKS:
        return import_module(f"{__name__}.neural").NeuralEncoder
    return CLASSICAL[name]
