"""Channel names: one electrode under the many spellings that amplifiers and exporters give it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from mind2matter.errors import InputError

# "EEG Fp1-REF", "fp1-le", "Fp1.", "RAW_TP9". A bipolar "Fp1-F7" is another signal, and stays so.
_DECORATION = re.compile(r"^(eeg|raw)[\s._:-]+|[\s_-]+(ref|le|ar|avg)$|\.+$")
_RENAMED_IN_10_10 = {"t3": "t7", "t4": "t8", "t5": "p7", "t6": "p8"}

_NOT_EEG = re.compile(
    r"aux|eog|ecg|ekg|emg|exg|gsr|resp|ppg|temp|acc|gyro|status|trig|mark|time|counter|index"
    r"|sample|battery|interpolated|^(cq|eq|mot|pow|pm|hsi)[._]|raw_cq|^stim?\b|^erg\d|^plet"
    # What an experiment logs beside the signal. Read as a channel, it would hand over the answer.
    r"|label|event|class|categ|condition|target|trial|block|epoch|session|subject|^(run|code|id)\b"
)


def channel_key(name: str) -> str:
    """What the spellings of one electrode have in common."""
    bare = _DECORATION.sub("", name.strip().casefold())
    return _RENAMED_IN_10_10.get(bare, bare)


def is_eeg(name: str) -> bool:
    """Whether a signal's name leaves it open that it comes from the scalp."""
    return not _NOT_EEG.search(name.casefold())


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message, cut short where a montage would fill the screen."""
    names = list(names)
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(name[:40] for name in names[:most]) + rest


@lru_cache(maxsize=64)
def match_channels(given: tuple[str, ...], needed: tuple[str, ...]) -> list[int]:
    """The position in `given` of each `needed` channel. Extra channels are ignored."""
    positions = defaultdict(list)
    for position, name in enumerate(given):
        positions[channel_key(name)].append(position)
    found = {name: positions[channel_key(name)] for name in needed}

    faults = [
        f"{name} is doubled, as {listed(repr(given[row]) for row in rows)}"
        for name, rows in found.items()
        if len(rows) > 1
    ]
    code = "doubled_channel"
    if missing := [name for name, rows in found.items() if not rows]:
        faults.append(f"{listed(missing)} {'is' if len(missing) == 1 else 'are'} missing")
        code = "missing_channel"
    if faults:
        raise InputError(
            code,
            f"channels: {'; '.join(faults)}. Given: {listed(given)}. "
            f"The model needs each of {listed(needed)} once.",
        )
    return [rows[0] for rows in found.values()]


def common_channels(montages: Sequence[Sequence[str]]) -> list[str]:
    """The channels of the first montage that every other has too."""
    shared = set.intersection(*({channel_key(name) for name in names} for names in montages))
    return [name for name in montages[0] if channel_key(name) in shared]
