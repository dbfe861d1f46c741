"""What the library knows of an object before it loads it."""

from collections.abc import Callable
from dataclasses import dataclass

from mind2matter.schemas.scene import Source
from mind2matter_splatter.library.solid import Solid

OWN = "own"  # the pack of the user's own meshes and images
LITERAL = "~"  # before a noun that is matched as a word only, and never by its meaning


@dataclass(frozen=True, eq=False)
class Asset:
    source: Source
    nouns: tuple[str, ...]  # what it answers to, the best name first
    load: Callable[[], Solid]
    kind: str | None = None  # of `words.wordnet.KINDS`, to tell a bat that flies from one that hits
    size: tuple[float, float, float] | None = None  # metres along x, y and z


def read_entries(text: str) -> dict[str, tuple[str, ...]]:
    """The nouns of each key in a catalogue's `key: noun, noun; key; ...` lines."""
    entries = {}
    for entry in filter(str.strip, text.replace("\n", ";").split(";")):
        key, _, nouns = map(str.strip, entry.partition(": "))
        entries[key] = tuple((nouns or key).split(", "))
    return entries
