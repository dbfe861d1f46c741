"""Load Lab Streaming Layer, and say how far its search for streams may reach."""

import os
from types import ModuleType

from mind2matter.errors import UnavailableError

# Only one stream of a machine hears a query sent to the discovery port at 127.0.0.1. A known peer
# is asked on every stream's own port, once MulticastMinRTT seconds have passed.
THIS_MACHINE = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
MachineAddresses = {127.0.0.1}
ListenAddress = 127.0.0.1
[lab]
KnownPeers = {127.0.0.1}
[tuning]
MulticastMinRTT = 0.1
[log]
level = -3
"""


def load_lsl(network: bool) -> ModuleType:
    """`mne_lsl.lsl`. liblsl reads its configuration once, so the first call decides."""
    try:
        from mne_lsl import lsl
    except ModuleNotFoundError:
        message = "Lab Streaming Layer is not installed: in the clone, pip install '.[lsl]'"
        raise UnavailableError("missing_extra", message) from None
    if own := os.environ.get("LSLAPICFG"):
        lsl.set_config_filename(own)  # for a missing file, liblsl alone would search the network
    elif not network:
        lsl.set_config_content(THIS_MACHINE)
    return lsl
