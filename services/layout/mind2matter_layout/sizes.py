"""What kind of thing a noun names, and how large it usually is (`sizes.tsv`, model-labelled)."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mind2matter.words.phrases import noun_phrase, singular, split_words
from mind2matter.words.wordnet import WordNet

Size = tuple[float, float, float]  # metres along x, y and z

# Kinds of `sizes.tsv`, by what can be done with them.
ALIVE = {"person", "animal"}
HOLDS_INSIDE = {"vessel", "vehicle", "building"}
HOLDS_ON_TOP = {"surface", "table", "seat"}
ROOM_BENEATH = {"table", "seat", "tree", "canopy", "plant", "vehicle", "building", *ALIVE}

SCALES = {
    "tiny": 0.4,
    "baby": 0.5,
    "small": 0.7,
    "little": 0.7,
    "big": 1.3,
    "large": 1.3,
    "huge": 2,
}
TOYS = {"toy", "miniature", "stuffed", "plush", "paper", "origami", "model", "rubber"}
TOY_LENGTH = 0.3
THINNEST = 0.25  # of the longest side: an object is fitted inside its box, so a thin box shrinks it


@dataclass(frozen=True)
class Typical:
    """A usual specimen. A long thing lies along x, so that it is seen from the side."""

    kind: str
    size: Size

    @property
    def length(self) -> float:
        return max(self.size)


UNKNOWN = Typical("unknown", (0.5, 0.5, 0.5))


def _read_sizes() -> dict[tuple[str, ...], Typical]:
    table = {}
    with Path(__file__).with_name("sizes.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            x, y, z = (int(row[f"{axis}_cm"]) / 100 for axis in "xyz")
            for noun in row["nouns"].split(", "):
                table[tuple(split_words(noun))] = Typical(row["kind"], (x, y, z))
    return table


SIZES = _read_sizes()


def listed(noun: str) -> Typical | None:
    """The table's row for exactly this noun or compound, singular or plural."""
    *modifiers, head = split_words(noun) or [""]
    return SIZES.get((*modifiers, head)) or SIZES.get((*modifiers, singular(head)))


def typical(prompt: str, wordnet: WordNet | None = None) -> Typical:
    """The kind and size of a noun phrase: by its longest listed ending, else by a broader word."""
    words = noun_phrase(prompt).words
    found = _first_listed([" ".join(words[start:]) for start in range(len(words))])
    if not found and wordnet and words:
        found = _first_listed(wordnet.broader(" ".join(words[-2:])) or wordnet.broader(words[-1]))
    found = found or UNKNOWN
    factor = next((SCALES[word] for word in words[:-1] if word in SCALES), 1)
    if TOYS & set(words[:-1]):
        factor = min(1, TOY_LENGTH / found.length)
    x, y, z = (factor * max(side, THINNEST * found.length) for side in found.size)
    return Typical(found.kind, (x, y, z))


def _first_listed(nouns: Sequence[str]) -> Typical | None:
    return next(filter(None, map(listed, nouns)), None)
