"""What a decoding means for the person who reads the result."""

from mind2matter.errors import InputError
from mind2matter.schemas.decoding import Decoding

NO_RESPONSE = (
    "the epochs look like EEG with no stimulus: check the event markers and tmin, "
    "and that the person was looking"
)


def warnings_for(decoding: Decoding) -> list[str]:
    """One sentence for each reason to doubt the result."""
    best = decoding.labels[0]
    reasons = {
        f"No response: {NO_RESPONSE}.": decoding.verdict == "no_response",
        f"Uncertain: '{best.label}' is a best guess; more viewings may settle it.": (
            decoding.verdict == "uncertain"
        ),
        "Simulated: the model was trained on simulated EEG, and tells nothing of a real brain.": (
            decoding.simulated
        ),
        "Confounded: labels went with blocks of time in the model's test too, so it may read "
        "drift and not what was seen.": decoding.confounded,
    }
    return [sentence for sentence, holds in reasons.items() if holds]


def require_response(decoding: Decoding) -> None:
    """A scene of something that nobody saw would only mislead."""
    if decoding.verdict == "no_response":
        raise InputError("no_response", NO_RESPONSE)
