"""What the library knows of an object before it loads it."""

from collections.abc import Callable
from dataclasses import dataclass

from mind2matter.schemas.scene import Source
from mind2matter_splatter.library.solid import Solid

OWN = "own"  # the pack of the user's own meshes and images

# Marks on a noun. An unmarked one also answers for its synonyms and its narrower words.
LITERAL = "~"  # "~cake" is a word only: it answers for "wedding cake", but not for "waffle"
ALONE = "="  # "=fruit" does not even answer for "dragon fruit"
BROADER = " < "  # "barrel < vessel" picks that sense, where WordNet's first is a gun's barrel


@dataclass(frozen=True, eq=False)
class Asset:
    source: Source
    nouns: tuple[str, ...]  # what it answers to, the best name first
    load: Callable[[], Solid]
    kind: str | None = None  # of `words.wordnet.KINDS`, to tell a bat that flies from one that hits
    size: tuple[float, float, float] | None = None  # metres along x, y and z
    shape: str | None = None  # of `inflation.SHAPES`, for a picture


def plain_name(noun: str) -> str:
    """A catalogue's noun without its marks."""
    return noun.lstrip(LITERAL + ALONE).partition(BROADER)[0]


def read_entries(text: str) -> dict[str, tuple[str, ...]]:
    """The nouns of each key in a catalogue's `key: noun, noun; key; ...` lines."""
    entries = {}
    for entry in filter(str.strip, text.replace("\n", ";").split(";")):
        key, _, nouns = map(str.strip, entry.partition(": "))
        entries[key] = tuple((nouns or key).split(", "))
    return entries
