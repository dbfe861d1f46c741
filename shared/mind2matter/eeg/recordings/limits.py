"""How large a recording may be, in itself and for the size of its file."""

from mind2matter.errors import InputError

MAX_VALUES = 1_000_000_000  # two hours of 128 channels at 1 kHz
MAX_EVENTS = 200_000
# EEG is mostly noise, and compresses about fourfold. Small files may be mostly empty fields.
MAX_GROWTH, FREE_BYTES = 50, 16 * 2**20
VALUE_BYTES = 4


def check_size(name: str, values: int, stored: int) -> None:
    """Refuse `values` numbers, from a file of `stored` bytes, before memory is spent on them."""
    if values > MAX_VALUES:
        raise _too_large(f"{name} holds {values:,} values; the limit is {MAX_VALUES:,}")
    if VALUE_BYTES * values > FREE_BYTES + MAX_GROWTH * stored:
        raise InputError(
            "recording_too_large",
            f"{name} unpacks to over {MAX_GROWTH} times its size, which no EEG does. It is damaged "
            "or mostly empty; export it again, without compression.",
        )


def check_events(name: str, count: int) -> None:
    if count > MAX_EVENTS:
        raise _too_large(f"{name} has {count:,} events; the limit is {MAX_EVENTS:,}")


def check_overlap(name: str, epochs: int, each: int, recorded: int) -> None:
    """Refuse to cut `epochs` of `each` values from a run of `recorded` values many times over."""
    if epochs * each > min(MAX_VALUES, FREE_BYTES // VALUE_BYTES + MAX_GROWTH * recorded):
        raise InputError(
            "recording_too_large",
            f"{name} has {epochs:,} such events, too many to cut an epoch around each. "
            "Check that its marker channel holds codes, and not a signal or a counter.",
        )


def _too_large(fact: str) -> InputError:
    return InputError("recording_too_large", f"{fact}. Split it in runs.")
