"""Find the assets that a noun phrase names. A wrong object is worse than none.

The head noun decides, with as many words before it as make a name. Where no asset has that name,
WordNet offers a synonym, then a narrower thing ("fruit" may be an apple), then a broader one (a
trout is a fish). Broader things are only those that an asset is named for, so the climb cannot
end at "animal" or "device".
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from mind2matter.words.phrases import PLAIN_ADJECTIVES, NounPhrase, is_idiom, singular, split_words
from mind2matter.words.wordnet import Sense, WordNet
from mind2matter_splatter.library.assets import LITERAL, OWN, Asset

Words = tuple[str, ...]
MAX_DESCENT = 4  # further down, an example no longer stands for its class


@dataclass(frozen=True, eq=False)
class Name:
    """One of the nouns that an asset answers to."""

    asset: Asset
    words: Words
    literal: bool
    rank: int  # the asset's place in the order of preference


class Index:
    """Assets, in order of preference, by their names and by what those mean."""

    def __init__(self, assets: Sequence[Asset], wordnet: WordNet | None) -> None:
        self._wordnet = wordnet
        self._names = [
            Name(asset, tuple(split_words(noun)), noun.startswith(LITERAL), rank)
            for rank, asset in enumerate(assets)
            for noun in asset.nouns
        ]
        self._own = [name for name in self._names if name.asset.source.pack == OWN]
        self._spelt: dict[str, list[Name]] = defaultdict(list)
        self._stemmed: dict[str, list[Name]] = defaultdict(list)
        for name in self._names:  # without spaces, since "tea pot" is a teapot
            self._spelt["".join(name.words)].append(name)
            self._stemmed["".join(_stem(name.words))].append(name)
        self._meaning = cache(self._read_meaning)

    def find(self, phrase: NounPhrase) -> list[Name]:
        """Equally good matches from one pack, in order of preference."""
        as_said, matched = self._called(phrase.whole), self._match(phrase.words)
        own = [name for name in as_said + matched if name.asset.source.pack == OWN]
        names = own or (matched if phrase.whole == phrase.words else as_said or matched)
        pack = min(names, key=lambda name: name.rank).asset.source.pack if names else None
        asked = set(phrase.whole)

        def fit(name: Name) -> tuple[int, int, int]:
            shared = len(asked.intersection(name.words))
            return (-shared, len(name.words), name.rank) if pack == OWN else (0, 0, name.rank)

        ordered = sorted((name for name in names if name.asset.source.pack == pack), key=fit)
        return list({name.asset: name for name in ordered}.values())

    def _match(self, words: Words, kinds: set[str | None] | None = None) -> list[Name]:
        """Try `words` as one term, and then without the first of them."""
        if not words:
            return []
        senses = self._senses(words)
        named = [n for n in self._called(words) if not kinds or n.asset.kind in {None, *kinds}]
        named += [name for name in self._own if self._is_kind_of(name.words, words)]
        if named:
            meaning = self._meaning(min(named, key=lambda name: name.rank))
            return named + (self._meant(meaning) if meaning else [])
        if kinds is None and (related := self._related(senses)):
            return related
        if not self._keeps_head(words):
            return []
        return self._match(words[1:], {sense.kind for sense in senses} or kinds)

    def _called(self, words: Words) -> list[Name]:
        """The very spelling first, since glasses are not a glass; then singular or plural."""
        stemmed = self._stemmed.get("".join(_stem(words)), [])
        spelt = self._spelt.get("".join(words)) or self._spelt.get("".join(_stem(words))) or stemmed
        return spelt + [name for name in stemmed if name in self._own]

    def _is_kind_of(self, name: Words, term: Words) -> bool:
        """An office chair is a chair by its name alone; a teddy bear is not a bear."""
        start = len(name) - len(term)
        return (
            start > 0 and _stem(name[start:]) == _stem(term) and self._keeps_head(name[start - 1 :])
        )

    def _keeps_head(self, words: Words) -> bool:
        if is_idiom(words):
            return False
        senses = self._senses(words)
        lineage = (
            word for sense in senses for _, each in self._above(sense) for word in each.words
        )
        return not senses or any(word.split()[-1] == singular(words[-1]) for word in lineage)

    def _related(self, senses: list[Sense]) -> list[Name]:
        """Synonyms, else the nearest narrower things, else the nearest broader ones."""
        for sense in senses:
            if synonyms := self._meant(sense):
                return synonyms
        below = (pair for sense in senses[:1] for pair in self._narrower.get(sense, []))
        above = (
            (steps, name)
            for sense in senses
            for steps, broader in self._above(sense)
            for name in self._meant(broader)
        )
        return _nearest(below) or _nearest(above)

    def _senses(self, words: Words) -> list[Sense]:
        """The usual sense of a term, or all its visible ones where WordNet knows no usual one."""
        if not self._wordnet or (len(words) > 1 and words[0] in PLAIN_ADJECTIVES):
            return []
        term = " ".join(words)
        senses = self._wordnet.visible_senses(term)
        usual = self._wordnet.senses(term)[: self._wordnet.attested(term)]
        return senses[:1] if senses and senses[0] in usual else senses

    def _meant(self, sense: Sense) -> list[Name]:
        spellings = ("".join(split_words(word)) for word in sense.words)
        names = (name for spelling in spellings for name in self._spelt.get(spelling, []))
        return [name for name in names if self._meaning(name) == sense]

    def _read_meaning(self, name: Name) -> Sense | None:
        """The sense of the longest ending of a name that WordNet has, of the asset's kind."""
        if not self._wordnet or name.literal:
            return None
        kind = name.asset.kind
        for start in range(len(name.words)):
            term = " ".join(name.words[start:])
            senses = self._wordnet.senses(term) if kind else self._wordnet.visible_senses(term)
            if sense := next((each for each in senses if kind in (None, each.kind)), None):
                return sense
            if is_idiom(name.words[start:]):
                break
        return None

    def _above(self, sense: Sense) -> Iterator[tuple[int, Sense]]:
        return self._wordnet.ancestors(sense) if self._wordnet else iter(())

    @cached_property
    def _narrower(self) -> dict[Sense, list[tuple[int, Name]]]:
        below = defaultdict(list)
        for name in self._names:
            if meaning := self._meaning(name):
                for steps, broader in self._above(meaning):
                    if steps <= MAX_DESCENT:
                        below[broader].append((steps, name))
        return below


def _stem(words: Words) -> Words:
    return (*words[:-1], *map(singular, words[-1:]))


def _nearest(found: Iterable[tuple[int, Name]]) -> list[Name]:
    pairs = list(found)
    least = min((steps for steps, _ in pairs), default=0)
    return [name for steps, name in pairs if steps == least]
