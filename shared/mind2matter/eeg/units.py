"""Units of amplitude, and the amplitudes that a scalp produces."""

from typing import Literal

from mind2matter.errors import InputError

Unit = Literal["V", "mV", "uV", "a.u."]
HeldUnit = Literal["uV", "a.u."]

MICROVOLTS: dict[Unit, float] = {"V": 1e6, "mV": 1e3, "uV": 1.0, "a.u.": 1.0}

# Standard deviations in µV. An averaged response is above the first; the next unit up would put
# it above the second.
QUIETEST, LOUDEST = 0.3, 1000.0

_SPELLINGS: dict[str, Unit] = {
    "v": "V",
    "volts": "V",
    "mv": "mV",
    "millivolts": "mV",
    "uv": "uV",
    "µv".casefold(): "uV",
    "microvolts": "uV",
    "a.u.": "a.u.",
}


def find_unit(text: str) -> Unit | None:
    return _SPELLINGS.get(text.strip().casefold())


def parse_unit(text: str) -> Unit:
    if unit := find_unit(text):
        return unit
    raise InputError(
        "unknown_unit", f"unit is {text!r}; use V, mV or uV, or a.u. for standardised data."
    )


def held_unit(given: Unit) -> HeldUnit:
    """The unit that data is kept in once read."""
    return "a.u." if given == "a.u." else "uV"


def check_amplitude(microvolts: float, given: Unit) -> None:
    """Refuse a typical standard deviation that no scalp produces, naming the unit it would fit."""
    if given == "a.u." or QUIETEST <= microvolts <= LOUDEST:
        return
    number = microvolts / MICROVOLTS[given]
    fitting = [unit for unit, scale in MICROVOLTS.items() if QUIETEST <= number * scale <= LOUDEST]
    advice = (
        f"The values fit unit {fitting[0]!r}."
        if fitting
        else "The values fit none of V, mV and uV; check the amplifier's gain."
    )
    raise InputError(
        "wrong_unit",
        f"With unit {given!r} the typical amplitude is {microvolts:.2g} µV, but scalp EEG has "
        f"{QUIETEST:g} to {LOUDEST:g} µV. {advice}",
    )
