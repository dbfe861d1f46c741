"""The phrases still to be read, and the patterns that are found by looking ahead in them."""

from dataclasses import replace
from typing import Literal

from mind2matter_layout.grammar.mentions import is_own_part
from mind2matter_layout.grammar.phrases import (
    Link,
    Noun,
    Phrase,
    Preposition,
    Verb,
    is_finite,
    is_link,
)

END = Link("break")
COMMA, AND = Link("joiner", ","), Link("joiner", "and")

# Which nouns after "and" join a list: none, those that nothing more is said of, or any.
Listing = Literal["none", "closing", "any"]


class Stream:
    """A queue of phrases."""

    def __init__(self, phrases: list[Phrase]) -> None:
        self._rest = list(phrases)
        self.after_verb = False  # whether the clause being read has had its finite verb

    def __bool__(self) -> bool:
        return bool(self._rest)

    def peek(self, ahead: int = 0) -> Phrase:
        return self._rest[ahead] if ahead < len(self._rest) else END

    def take(self) -> Phrase:
        return self._rest.pop(0)

    def swap(self, phrase: Phrase) -> None:
        self._rest[0] = phrase

    def take_nouns(self, listing: Listing) -> list[Noun]:
        """The next noun phrase, and those listed with it. 'A fork and spoon' share their 'a'."""
        found: list[Noun] = []
        while isinstance(noun := self.peek(), Noun):
            self.take()
            shares = found and noun.bare and found[0].single
            found.append(replace(noun, determiners=["a"]) if shares else noun)
            pause = len(found) == 1 and self._rest[:2] == [COMMA, AND]
            if not self.skip_to_joined_noun("closing" if pause and listing == "any" else listing):
                break
        return found

    def skip_to_joined_noun(self, listing: Listing) -> bool:
        """Pass 'and' or a comma, if the noun after it joins the list and starts no clause."""
        ahead = 0
        while is_link(self.peek(ahead), "joiner"):
            ahead += 1
        after = self.peek(ahead + 1)
        if listing == "none" or not ahead or not isinstance(self.peek(ahead), Noun):
            return False
        closes = isinstance(after, Link) and after.role != "relative"
        if (self.after_verb and is_finite(after)) or not (listing == "any" or closes):
            return False
        del self._rest[:ahead]
        return True

    def take_place(self) -> Preposition | None:
        """'... sitting on it', '... on its back' or '... inside', if that follows."""
        ahead = int(isinstance(self.peek(), Verb) and not is_finite(self.peek()))
        preposition, following = self.peek(ahead), self.peek(ahead + 1)
        if not isinstance(preposition, Preposition) or preposition.sense in ("having", "lacking"):
            return None
        noun = following if isinstance(following, Noun) and not preposition.complete else None
        if is_link(following, "mutual") or (noun and not is_own_part(noun)):
            return None
        pronoun, part = is_link(following, "pronoun"), noun is not None
        del self._rest[: ahead + 1 + (pronoun or part)]
        worn = not pronoun and preposition.text == ("around" if part else "on")  # "with a hat on"
        return None if worn else preposition

    def starts_clause(self, joiner: Link) -> bool:
        """After a joiner: '... and under it is a cat' does, and '... and under a lamp' doesn't."""
        preposition, following = self.peek(), self.peek(1)
        if not isinstance(preposition, Preposition):
            return False
        takes = isinstance(following, Noun) or is_link(following, "pronoun")
        ahead = 1 + (takes and not preposition.complete)
        ahead += self.peek(ahead) == COMMA
        inverted = is_finite(self.peek(ahead)) and isinstance(self.peek(ahead + 1), Noun)
        return isinstance(self.peek(ahead), Noun) or (
            inverted and (self.after_verb or joiner != COMMA)
        )

    def skip_place(self) -> None:
        """Pass the verb and preposition after 'not', so that their noun is only named."""
        while isinstance(self.peek(), Verb | Preposition):
            self.take()
