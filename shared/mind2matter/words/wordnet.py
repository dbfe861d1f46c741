"""Read WordNet's files of nouns in place. They come with the `wordnet` library pack."""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mind2matter.settings import Settings
from mind2matter.words.phrases import singular, split_words

FILES = ("data.noun", "index.noun")

# The lexicographers' files that hold things one can see, by their numbers in lexnames(5WN).
KINDS = {5: "animal", 6: "artifact", 8: "body", 13: "food", 17: "object", 18: "person", 20: "plant"}


@dataclass(frozen=True)
class Sense:
    """One meaning of a noun: a synset."""

    offset: int  # in data.noun
    words: tuple[str, ...]  # synonyms, with spaces between their words
    kind: str | None  # of KINDS; None for what cannot be seen, and for named individuals
    parents: tuple[int, ...]
    proper: bool  # written with a capital, like the Cardigan corgi


class WordNet:
    """Nouns may be given in the plural, and with spaces or hyphens."""

    def __init__(self, folder: Path) -> None:
        self._files = {}
        for name in FILES:
            with (folder / name).open("rb") as file:
                self._files[name] = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.sense = cache(self._read_sense)

    def senses(self, noun: str) -> list[Sense]:
        """Every meaning of a noun. The first `attested(noun)` are in order of frequency."""
        entry = self._noun_entry(noun)
        return [self.sense(int(offset)) for offset in entry[-int(entry[2]) :]] if entry else []

    def attested(self, noun: str) -> int:
        """How many of a noun's senses were met in WordNet's tagged texts."""
        entry = self._noun_entry(noun)
        return int(entry[-int(entry[2]) - 1]) if entry else 0

    def visible_senses(self, noun: str) -> list[Sense]:
        """The things that a noun is likely to mean in a caption, likeliest first."""
        senses = self.senses(noun)
        visible = [sense for sense in senses if sense.kind and not self._is_material(sense)]
        if any(sense.kind == "food" for sense in visible):  # a plum, and not its tree
            visible = [sense for sense in visible if sense.kind != "plant"]
        if senses and senses[0].kind != "person":  # a blade is seldom a dashing young man
            visible = [sense for sense in visible if sense.kind != "person"]
        usual = [sense for sense in visible if sense in senses[: self.attested(noun)]]
        things = [sense for sense in visible if sense.kind != "person"]
        # A sense that lists the noun first is the noun's own: "tin can" is only slang for a ship.
        spelling = "".join(split_words(noun))
        own = [each for each in things if _is_headword(spelling, each)]
        return usual or own or things[:1] or visible

    def likely_senses(self, noun: str) -> list[Sense]:
        """The usual visible sense of a noun, or all of them where WordNet knows no usual one."""
        visible = self.visible_senses(noun)
        usual = self.senses(noun)[: self.attested(noun)]
        return visible[:1] if visible and visible[0] in usual else visible

    def is_object(self, noun: str) -> bool:
        """Whether a noun can mean a thing that one sees, even if it seldom does."""
        return bool(self.visible_senses(noun))

    def ancestors(self, sense: Sense) -> Iterator[tuple[int, Sense]]:
        """The sense itself and every broader one, nearest first, each with its distance."""
        level, steps = [sense], 0
        while level:
            yield from ((steps, each) for each in level)
            parents = dict.fromkeys(parent for each in level for parent in each.parents)
            level, steps = [self.sense(parent) for parent in parents], steps + 1

    def broader(self, noun: str) -> list[str]:
        """Synonyms and then ever broader words, for the likeliest visible sense."""
        senses = self.visible_senses(noun)[:1]
        lineage = (each for sense in senses for _, each in self.ancestors(sense))
        return list(dict.fromkeys(word for each in lineage for word in each.words))

    def _is_material(self, sense: Sense) -> bool:
        """Oak is filed with the plants both as a tree and as its wood."""
        return sense.kind == "plant" and any(
            "plant material" in each.words for _, each in self.ancestors(sense)
        )

    def _read_sense(self, offset: int) -> Sense:
        data = self._files["data.noun"]
        fields = data[offset : data.find(b"|", offset)].decode().split()
        end = 4 + 2 * int(fields[3], 16)
        words = tuple(word.lower().replace("_", " ") for word in fields[4:end:2])
        pointers = list(zip(fields[end + 1 :: 4], fields[end + 2 :: 4], strict=True))
        parents = tuple(int(target) for symbol, target in pointers if symbol == "@")
        kind = KINDS.get(int(fields[1]))
        if fields[1] == "03":  # the few roots, such as "animal", have a file to themselves
            kind = next((word for word in words if word in KINDS.values()), None)
        return Sense(offset, words, kind if parents else None, parents, fields[4][0].isupper())

    def _noun_entry(self, noun: str) -> list[str]:
        *modifiers, head = split_words(noun) or [""]
        spellings = [noun.lower().replace(" ", "_")] + [
            joint.join([*modifiers, last])
            for last in (head, singular(head))
            for joint in ("_", "-", "")
        ]
        entries = [entry for each in spellings if (entry := self._entry(each))]
        # "Glasses" are not a glass, but "shoes" has only a figurative sense of its own.
        visible = (
            e for e in entries if self.sense(int(e[-int(e[2])])).kind not in (None, "person")
        )
        return next(visible, entries[-1] if entries else [])

    def _entry(self, lemma: str) -> list[str]:
        """A line of the index, by binary search: lemma, part, senses, ..., offsets."""
        index, wanted = self._files["index.noun"], lemma.encode(errors="replace")
        low, high = 0, len(index) if lemma else 0
        while low < high:
            start = index.rfind(b"\n", 0, (low + high) // 2) + 1
            end = index.find(b"\n", start)
            found = index[start : index.find(b" ", start)]
            if found == wanted:
                return index[start:end].decode().split()
            low, high = (end + 1, high) if found < wanted else (low, start)
        return []


def _is_headword(spelling: str, sense: Sense) -> bool:
    first = "".join(split_words(sense.words[0]))
    return not sense.proper and first in (spelling, singular(spelling))


def load_wordnet(settings: Settings) -> WordNet | None:
    """WordNet, or None until its pack is added. Cheap enough to call for each request."""
    folder = settings.library_dir / "packs" / "wordnet"
    return _open(folder) if folder.is_dir() else None


_open = cache(WordNet)
