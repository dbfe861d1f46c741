"""The objects that a caption has named so far, and which of them a later phrase means."""

from mind2matter.words.colours import COLOURS, named_colour
from mind2matter.words.phrases import singular
from mind2matter.words.wordnet import WordNet
from mind2matter_layout.grammar import lexicon, nouns
from mind2matter_layout.grammar.mentions import (
    Group,
    Mention,
    has_contents,
    is_abstract,
    is_doubtful,
    is_scenery,
    known,
    prompt_of,
    unwrap,
)
from mind2matter_layout.grammar.phrases import Noun, Preposition
from mind2matter_layout.grammar.word_classes import is_modifier
from mind2matter_layout.sizes import HOLDS_INSIDE, typical

STAND_INS: list[list[str]] = [["one"], ["ones"], ["other"], ["others"], []]
# These are said of an object, and seldom of a setting or a manner.
PRECISE = lexicon.SIDEWAYS | {"under", "above"}

Claim = tuple[Group, str, Group]  # figures, a sense of the lexicon, and landmarks


class Cast:
    """The objects, the claims made about them, and the scenery.

    A claim holds groups, not copies of them: in 'on the desk is a lamp' the subject comes late.
    """

    def __init__(self, wordnet: WordNet | None, terse: bool) -> None:
        self.wordnet = wordnet
        self.terse = terse  # with no articles, as in "cat on chair"
        self.mentions: Group = []
        self.claims: list[Claim] = []
        self.scenery: list[tuple[Group, Preposition | None, Noun]] = []
        self.flying: list[Group] = []
        self.satellites: list[Group] = []  # placed by another, which "it" then goes on meaning
        self._recent: Group = []

    def refer(self, whole: Noun, role: Preposition | None, figure: Group) -> Group:
        """The objects that a noun phrase names, old or new. A subject has no `role`."""
        landmark = role is not None and role.text != "with"
        noun = unwrap(whole, landmark=landmark, opening=not self.mentions)
        if noun.of and is_doubtful(noun, self.wordnet):  # "a display of fruit"
            noun = noun.of
        if noun.words[-1:] in STAND_INS:
            return self._stand_in(noun, noun.words[:-1], figure)
        if noun.determiners in (["one"], ["another"]) and noun.head in COLOURS and self.mentions:
            return self._stand_in(noun, noun.words, figure)  # "two buses, one red and one blue"
        singled_out = role is None or role.sense in PRECISE
        if role and noun.head in ("sun", "moon", "star", "light"):
            singled_out = role.sense == "above" or not landmark
        scenery = is_scenery(noun, self.wordnet, singled_out=singled_out)
        scenery |= role is not None and role.text == "in" and self._surrounds(noun, figure)
        if scenery and not self._named(noun, []):
            self.scenery.append((figure, role, noun))
            return []
        doubtful = is_doubtful(noun, self.wordnet)
        if is_abstract(noun) or (doubtful and not singled_out) or (role and self._is_stuff(noun)):
            return []
        if named := self._named(noun, figure):
            self._recent.append(named)
            return [named]
        mention = self._add(prompt_of(noun), noun.head, noun.count or (None if noun.plural else 1))
        mention.stacked = whole.head == "stack" or "stacked" in noun.words
        mention.doubtful = doubtful
        if noun.of and has_contents(noun):
            self.claims.append(([mention], "holding", self.refer(noun.of, None, [mention])))
            self._recent.append(mention)
        return [mention]

    def antecedent(self, figure: Group, sense: str) -> Group:
        """What 'it' means in a claim about `figure`: the last thing named that would make sense."""
        others = [mention for mention in self._recent if mention not in figure]
        if sense in ("inside", "within"):
            likely = [each for each in others if each.typical.kind in HOLDS_INSIDE]
        else:
            likely = [each for each in others if not any(each in s for s in self.satellites)]
        if sense == "on":  # "a table stands by a sofa, and a cup is on it"
            likely = [each for each in likely[-2:] if each.typical.kind == "table"] or likely
        return (likely or others)[-1:]

    def paint(self, group: Group, description: Noun) -> None:
        """'The car is red' makes it a red car."""
        if COLOURS.keys() & set(description.words):
            for mention in group:
                if not named_colour(mention.prompt):
                    mention.prompt = f"{description.text} {mention.prompt}"

    def settle(self) -> None:
        """Leave out what was wholly renamed, and doubtful nouns that no sure object places."""
        placed = {
            mention
            for figures, sense, landmarks in self.claims
            if sense in PRECISE | {"on", "inside", "within"}
            and not all(each.doubtful for each in figures + landmarks)
            for mention in figures + landmarks
        }

        def kept(group: Group) -> Group:
            return [m for m in group if m.count != 0 and (m in placed or not m.doubtful)]

        self.mentions = kept(self.mentions)
        self.claims = [(kept(one), sense, kept(other)) for one, sense, other in self.claims]

    def _surrounds(self, noun: Noun, figure: Group) -> bool:
        """What an object is 'in' is a place if it is unknown, and the object large: 'a quarry'."""
        large = any(mention.typical.length >= 0.8 for mention in figure)
        unknown = typical(noun.text, self.wordnet).kind == "unknown"
        return unknown and large and not (noun.bare or is_abstract(noun))

    def _is_stuff(self, noun: Noun) -> bool:
        """'With green felt' is a substance, though no list has it: it comes with no article."""
        limbs = noun.head in nouns.PARTS and noun.plural  # "standing on two legs"
        substance = noun.head in nouns.STUFF or (noun.bare and not self.terse)
        return (substance or limbs) and not known(noun)

    def _named(self, noun: Noun, figure: Group) -> Mention | None:
        """The earlier mention that 'the red car' means."""
        definite = noun.has(lexicon.DEFINITE_DETERMINERS) or (self.terse and not noun.determiners)
        if not definite or "other" in noun.words:
            return None
        wanted = {singular(word) for word in noun.words} - {"same", "first"}
        for mention in reversed(self.mentions):
            words = {singular(word) for word in mention.prompt.split()}
            if mention.head == noun.head and wanted <= words and mention not in figure:
                return mention
        return None

    def _stand_in(self, noun: Noun, modifiers: list[str], figure: Group) -> Group:
        """'Each', 'the red one', 'another', and 'one ... the other' of two that were named."""
        if not self.mentions or noun.determiners in (["this"], ["these"], ["those"]):
            return []
        several = [mention for mention in self.mentions if mention.count != 1 or mention.divided]
        if noun.determiners == ["each"]:
            return several[:1]
        like = (several or figure or self.mentions)[0]
        definite = noun.has(lexicon.DEFINITE_DETERMINERS)
        if (
            definite
            and modifiers
            and (named := self._named(Noun(["the"], [*modifiers, like.head]), []))
        ):
            return [named]
        if definite and not (modifiers or several):
            return [like]
        kept = [word for word in like.prompt.split() if not (modifiers and is_modifier(word))]
        added = self._add(" ".join(modifiers + kept), like.head, noun.count or 1)
        groups = [figures for figures, _, _ in self.claims if like in figures]
        # "Two cats on a sofa, one black" is one of them. "... and one on the floor" is a third.
        among = definite or like.divided or (noun.count == 1 and (modifiers or not groups))
        if among and like in several and like.count:
            like.count, like.divided = max(like.count - (noun.count or 1), 0), True
            for figures in groups:
                figures += [added] if added not in figures else []
        return [added]

    def _add(self, prompt: str, head: str, count: int | None) -> Mention:
        mention = Mention(prompt, head, typical(prompt, self.wordnet), count)
        self.mentions.append(mention)
        self._recent.append(mention)
        return mention
