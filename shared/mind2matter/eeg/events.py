"""Event codes. They are text, since annotations and marker streams name events with words."""

import re
import unicodedata

import numpy as np

_NUMBERED = re.compile(r"(?:s\s*)?\+?0*(\d+)(?:[.,]0*)?", re.IGNORECASE)
# As numpy.savetxt and spreadsheets write numbers.
SCIENTIFIC = re.compile(r"\d(?:\.(\d+))?e\+(\d\d)", re.IGNORECASE)


def event_code(value: object) -> str:
    """A marker as users type it: 1, 1.0 and BrainVision's "Stimulus/S  1" are all "1"."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    text = text.removeprefix("Stimulus/").removeprefix("Comment/")
    if (number := SCIENTIFIC.fullmatch(text)) and len(number[1] or "") >= int(number[2]):
        text = str(float(text))  # with fewer digits, it may have been rounded
    numbered = _NUMBERED.fullmatch(text)
    return numbered[1] if numbered else text


def event_key(value: object) -> str:
    """What the spellings of one event have in common."""
    return event_code(value).casefold()


def marker_onsets(markers: np.ndarray) -> np.ndarray:
    """Where a marker column takes a new value. A code held for several samples is one event."""
    return np.flatnonzero((markers != np.r_[["0"], markers[:-1]]) & (markers != "0"))
