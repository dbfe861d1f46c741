"""Find the assets that a noun phrase names. A wrong object is worse than none.

The head noun decides, with as many words before it as make a name. Where no asset has that name,
WordNet offers a synonym, and then ever broader words: a trout is a fish. The climb can only end at
a word that an asset is named for, so never at "animal" or "device".
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from mind2matter.words.phrases import PLAIN_ADJECTIVES, NounPhrase, is_idiom, singular, split_words
from mind2matter.words.wordnet import Sense, WordNet
from mind2matter_splatter.library.assets import ALONE, BROADER, LITERAL, OWN, Asset

Words = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Name:
    """One of the nouns that an asset answers to."""

    asset: Asset
    rank: int  # the asset's place in the order of preference
    words: Words
    mark: str  # LITERAL, ALONE or empty
    broader: str

    @staticmethod
    def read(asset: Asset, rank: int, noun: str) -> "Name":
        text, _, broader = noun.partition(BROADER)
        mark = text[0] if text[0] in (LITERAL, ALONE) else ""
        return Name(asset, rank, tuple(split_words(text)), mark, broader)

    @property
    def own(self) -> bool:
        return self.asset.source.pack == OWN


class Index:
    """Assets, in order of preference, by their names and by what those mean."""

    def __init__(self, assets: Sequence[Asset], wordnet: WordNet | None) -> None:
        self._wordnet = wordnet
        names = [
            Name.read(asset, rank, noun)
            for rank, asset in enumerate(assets)
            for noun in asset.nouns
        ]
        self._own = [name for name in names if name.own]
        self._spelt: dict[str, list[Name]] = defaultdict(list)
        self._stemmed: dict[str, list[Name]] = defaultdict(list)
        for name in names:  # without spaces, since a "tea pot" is a teapot
            self._spelt["".join(name.words)].append(name)
            self._stemmed["".join(_stem(name.words))].append(name)
        self._meaning = cache(self._read_meaning)

    def find(self, phrase: NounPhrase) -> list[Name]:
        """The matches of one pack, one for each asset, the best first."""
        as_said, matched = self._called(phrase.whole), self._match(phrase.words)
        if own := [name for name in as_said + matched if name.own]:
            asked = set(_stem(phrase.whole))
            names = sorted(own, key=lambda n: (-len(asked & set(_stem(n.words))), len(n.words)))
        else:
            plain = phrase.whole == phrase.words
            names = sorted(matched if plain else as_said or matched, key=lambda name: name.rank)
            names = [name for name in names if name.asset.source.pack == names[0].asset.source.pack]
        return list({name.asset: name for name in names}.values())

    def _match(self, words: Words, within: Sequence[Sense] = ()) -> list[Name]:
        """Try `words` as one term, then without its first word.

        `within` holds the senses of a longer term that found nothing. The shorter one must not
        change the meaning: a flower pot is no cooking pot, but a wedding cake is any cake.
        """
        if not words:
            return []
        kinds = {sense.kind for sense in within}
        named = [
            name
            for name in self._called(words)
            if not within or name.own or (name.mark == LITERAL and name.asset.kind in kinds)
        ]
        named += [name for name in self._own if self._is_kind_of(name.words, words)]
        if named:
            meaning = self._meaning(min(named, key=lambda name: name.rank))
            return named + (self._meant(meaning) if meaning else [])
        senses = within or self._senses(words)
        if not within and (related := self._climb(senses, 0 if is_idiom(words) else None)):
            return related
        if not self._keeps_head(words):
            return []
        names = self._match(words[1:], senses)
        if words[0] not in PLAIN_ADJECTIVES:
            names = [name for name in names if name.mark != ALONE]
        if any(name.asset.kind not in ("person", None) for name in self._called(words[:1])):
            return [name for name in names if name.asset.kind != "body"]  # a table leg is no leg
        return names

    def _called(self, words: Words) -> list[Name]:
        """The very spelling first, since glasses are not a glass; then singular or plural."""
        stem = "".join(_stem(words))
        stemmed = self._stemmed.get(stem, [])
        spelt = self._spelt.get("".join(words)) or self._spelt.get(stem) or stemmed
        return spelt + [name for name in stemmed if name.own]

    def _is_kind_of(self, name: Words, term: Words) -> bool:
        """An office chair is a chair by its name alone; a teddy bear is not a bear."""
        start = len(name) - len(term)
        ends_so = start > 0 and _stem(name[start:]) == _stem(term)
        return ends_so and self._keeps_head(name[start - 1 :])

    def _keeps_head(self, words: Words) -> bool:
        """Whether a compound is a kind of its last word."""
        senses, head = self._senses(words), singular(words[-1])
        lineage = (word for sense in senses for _, up in self._above(sense) for word in up.words)
        return not is_idiom(words) and (not senses or any(head == word for word in lineage))

    def _climb(self, senses: Sequence[Sense], limit: int | None) -> list[Name]:
        """The names of the nearest synonym or broader word, at most `limit` steps up."""
        lineage = sorted(
            (pair for each in senses for pair in self._above(each)), key=lambda p: p[0]
        )
        found = (self._meant(sense) for steps, sense in lineage if limit is None or steps <= limit)
        return next(filter(None, found), [])

    def _senses(self, words: Words) -> list[Sense]:
        if not self._wordnet or (len(words) > 1 and words[0] in PLAIN_ADJECTIVES):
            return []
        return self._wordnet.likely_senses(" ".join(words))

    def _meant(self, sense: Sense) -> list[Name]:
        spellings = ("".join(split_words(word)) for word in sense.words)
        names = (name for spelling in spellings for name in self._spelt.get(spelling, []))
        return [name for name in names if self._meaning(name) == sense]

    def _read_meaning(self, name: Name) -> Sense | None:
        if not self._wordnet or name.mark:
            return None
        term = " ".join(name.words)
        for sense in self._wordnet.visible_senses(term) + self._wordnet.senses(term):
            lineage = (word for _, each in self._above(sense) for word in each.words)
            if name.broader in lineage if name.broader else name.asset.kind in (None, sense.kind):
                return sense
        return None

    def _above(self, sense: Sense) -> Iterator[tuple[int, Sense]]:
        return self._wordnet.ancestors(sense) if self._wordnet else iter(())


def _stem(words: Words) -> Words:
    return (*words[:-1], *map(singular, words[-1:]))
