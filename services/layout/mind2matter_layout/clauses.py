"""Read phrases from left to right, and decide which object each preposition and verb is about."""

from mind2matter.words.colours import COLOURS, named_colour
from mind2matter.words.phrases import singular
from mind2matter.words.wordnet import WordNet
from mind2matter_layout import lexicon
from mind2matter_layout.mentions import (
    Group,
    Mention,
    has_contents,
    is_description,
    is_part,
    is_scenery,
    is_visible,
    prompt_of,
    unwrap,
)
from mind2matter_layout.nouns import ALIVE, HOLDS_ON_TOP, typical
from mind2matter_layout.phrases import Link, Noun, Phrase, Preposition, Verb

END = Link("break")
SIDEWAYS = {"beside", "between", "left", "right", "behind", "front"}
STAND_INS = (["one"], ["ones"], ["other"], ["others"], [])


class Reading:
    """The objects that a caption mentions, and the claims that it makes about them.

    A claim holds groups, not copies of them: in 'on the desk is a lamp' the subject comes late.
    Its sense is one of the lexicon's, and 'with' or 'in' waits for the sizes to settle it.
    """

    def __init__(self, phrases: list[Phrase], wordnet: WordNet | None) -> None:
        self.mentions: Group = []
        self.claims: list[tuple[Group, str, Group]] = []
        self.scenery: list[tuple[Group, Preposition | None, Noun]] = []
        self.flying: list[Group] = []
        self._rest = list(phrases)
        self._wordnet = wordnet
        self._it: Group = []  # what the last pronoun of this sentence meant
        self._subjects: Group = []
        self._start_clause()
        while self._rest:
            match self._rest.pop(0):
                case Noun() as noun:
                    self._subject(noun)
                case Verb() as verb:
                    self._verb(verb)
                case Preposition() as preposition:
                    self._preposition(preposition)
                case Link() as link:
                    self._link(link)

    def _start_clause(self) -> None:
        self._earlier = self._subjects
        self._subjects = []
        self._focus = self._subjects  # what a preposition would describe
        self._carried: Group = []  # what it would describe if its landmark is small: see `_figure`
        self._listing = True  # whether "and" adds a subject
        self._has_verb = False

    def _peek(self, ahead: int = 0) -> Phrase:
        return self._rest[ahead] if ahead < len(self._rest) else END

    def _subject(self, noun: Noun) -> None:
        if self._subjects and (not self._listing or (self._has_verb and _is_finite(self._peek()))):
            self._start_clause()
        self._subjects += self._refer(noun, None, self._subjects)
        self._focus, self._carried, self._listing = self._subjects, [], True

    def _link(self, link: Link) -> None:
        following = self._peek()
        if link.role == "break":
            self._it = [] if link.text == "." else self._it
            if self._subjects:
                self._start_clause()
        elif link.role == "joiner" and isinstance(following, Preposition | Verb):
            if self._subjects and self._opens_clause(link):
                self._start_clause()
            self._focus, self._carried = self._subjects, []
        elif link.role == "relative" and isinstance(following, Verb):
            self._verb(following, relative=bool(self._rest.pop(0)))
        elif link.role == "relative" and isinstance(following, Noun):  # "a mat that a cat is on"
            self._front("within" if link.text == "where" else "", self._focus)
        elif link.role == "pronoun" and isinstance(following, Verb):
            earlier = self._subjects or self._earlier
            self._start_clause()
            self._subjects += earlier

    def _opens_clause(self, joiner: Link) -> bool:
        """'... and under it is a cat' does; '... and under a lamp' doesn't."""
        ahead = 2 if isinstance(self._peek(1), Noun) or _is(self._peek(1), "pronoun") else 1
        ahead += self._peek(ahead) == Link("joiner", ",")
        following = self._peek(ahead)
        inverted = _is_finite(following) and isinstance(self._peek(ahead + 1), Noun)
        fronted = isinstance(following, Noun) or (
            inverted and (self._has_verb or joiner.text != ",")
        )
        return isinstance(self._peek(), Preposition) and fronted

    def _front(self, sense: str, landmark: Group) -> None:
        """Start a clause whose subject, still to come, is placed by something already named."""
        self._start_clause()
        self._it = landmark
        if sense:
            self.claims.append((self._subjects, sense, landmark))

    def _verb(self, verb: Verb, relative: bool = False) -> None:
        sense = lexicon.VERBS.get(verb.lemma, "at")
        if verb.finite and not relative:
            self._focus, self._carried, self._has_verb = self._subjects, [], True
        agent, following = self._focus, self._peek()
        holds = sense in ("holding", "having") and _any_kind(agent, HOLDS_ON_TOP | {"vessel"})
        if isinstance(following, Noun) and not (relative or holds or _any_kind(agent, ALIVE)):
            agent = self._subjects  # "a man on a bench holding a cup"
        self._listing = not self._subjects
        if isinstance(following, Noun):
            self._transitive(agent, verb, sense, following)
            return
        if verb.lemma in lexicon.FLYING:
            self.flying.append(agent)
        if not (isinstance(following, Preposition) and isinstance(self._peek(1), Noun)):
            return
        if verb.passive and following.sense == "by" and sense not in ("at", "showing"):
            self._rest.pop(0)
            self.claims.append((self._landmarks(agent, following, listing=True), sense, agent))
        elif verb.passive and following.text in ("with", "in") and verb.lemma in lexicon.LADEN:
            laden = following.text == "with" or verb.lemma == "cover"
            if laden:
                self._rest.pop(0)
                self._having(agent, "within" if verb.lemma in ("fill", "pack", "stuff") else "on")
        elif verb.lemma in lexicon.FLYING and following.text == "from":
            self._rest[0] = Preposition("from", "on")

    def _transitive(self, agent: Group, verb: Verb, sense: str, following: Noun) -> None:
        if not self._subjects:  # "there is a lamp", "the picture shows a lamp"
            return
        if is_description(following):
            self._rest.pop(0)
            _paint(agent, following)
        elif sense == "wearing":
            self._take_nouns(listing=True)
        elif sense in ("having", "holding"):
            self._having(agent, sense)
        elif sense != "showing":
            landmarks = self._landmarks(agent, None, listing=sense not in ("on", "within"))
            if verb.lemma == "fly":  # "a boy flies a kite"
                self.flying.append(landmarks)
            self._claim(agent, sense, landmarks)
            if sense not in ("on", "within"):
                self._focus, self._carried = agent, landmarks

    def _preposition(self, preposition: Preposition) -> None:
        sense, following = preposition.sense, self._peek()
        self._listing = not self._subjects
        if _is(following, "relative") and not isinstance(self._peek(1), Verb):
            self._rest.pop(0)  # "a bench under which a puppy sleeps"
            self._front(sense, self._focus)
        elif sense == "lacking":
            self._take_nouns(listing=False)
        elif sense in ("having", "holding"):
            if self._subjects:  # otherwise "a kitchen with a stove", and the stove is the subject
                self._having(self._focus, sense)
        elif isinstance(following, Noun) and not _is_own_part(following):
            if sense == "within" and _is_worn(following, self._focus):
                self._take_nouns(listing=True)
                return
            listing = sense == "between" or None if sense in SIDEWAYS else False
            landmarks = self._landmarks(self._focus, preposition, listing)
            self._claim(self._figure(landmarks), sense, landmarks)
        elif not isinstance(following, Preposition) or sense not in ("at", "on", "by", "within"):
            self._claim_by_pronoun(preposition)

    def _claim_by_pronoun(self, preposition: Preposition) -> None:
        """'Under it', 'on its back', 'nearby', 'next to each other'."""
        following, figure = self._peek(), self._focus
        explicit = isinstance(following, Noun) or _is(following, "pronoun")
        if explicit or _is(following, "mutual"):
            self._rest.pop(0)
        others = [mention for mention in self.mentions if mention not in figure]
        mutual = _is(following, "mutual") or preposition.text == "side by side"
        if mutual or not others:
            for index, mention in enumerate(figure):
                mention.stacked |= mutual and preposition.sense == "on"
                self.claims.append(
                    (
                        [mention],
                        "beside" if not mutual else preposition.sense,
                        figure[index + 1 : index + 2],
                    )
                )
        elif explicit or preposition.text not in ("on", "in", "around", "outside", "along"):
            plural = following == Link("pronoun", "them") and self._earlier
            self._it = self._it or (self._earlier if plural else others[-1:])
            self.claims.append((figure, preposition.sense, self._it))

    def _claim(self, figure: Group, sense: str, landmarks: Group) -> None:
        if not landmarks:
            return
        self.claims.append((figure, sense, landmarks))
        if sense in ("on", "inside", "within"):
            self._focus, self._carried = landmarks, figure
        elif sense != "between":
            self._focus, self._carried = landmarks, []

    def _figure(self, landmarks: Group) -> Group:
        """In 'a laptop on a desk next to X', a mug is next to the laptop and a bed to the desk."""
        lengths = [max((m.typical.length for m in g), default=0) for g in (self._focus, landmarks)]
        small = lengths[1] < 0.4 * lengths[0]
        return (
            self._carried
            if small and (self._carried or self._carried is self._subjects)
            else self._focus
        )

    def _having(self, owner: Group, sense: str) -> None:
        """What follows 'with', 'has' or 'holds': parts, contents, or objects placed by the owner."""
        while isinstance(self._peek(), Noun) and owner:
            nouns = self._take_nouns(listing=True)
            place = self._take_place()
            held: Group = []
            for noun in nouns:
                inner = unwrap(noun, landmark=False, opening=False)
                scenery = inner.words and is_scenery(inner, singled_out=False)
                placed = place is not None or sense != "having"
                if scenery or not is_part(inner, owner[-1].typical, placed=placed):
                    held += self._refer(noun, Preposition("with", place or "having"), owner)
            if place or sense in ("on", "within"):
                self.claims.append((held, place or sense, owner))
            else:
                self.claims.append((owner, sense, held))
            self._focus, self._carried = owner, held
            if not (place and self._skip_to_joined_noun(listing=True)):
                return

    def _take_place(self) -> str | None:
        """The sense of '... sitting on it', '... on its back' or '... inside', if that follows."""
        ahead = int(isinstance(self._peek(), Verb) and not _is_finite(self._peek()))
        preposition, following = self._peek(ahead), self._peek(ahead + 1)
        if not isinstance(preposition, Preposition) or preposition.sense in ("having", "lacking"):
            return None
        back = _is(following, "pronoun") or (
            isinstance(following, Noun) and _is_own_part(following)
        )
        if isinstance(following, Noun) and not back:
            return None
        del self._rest[: ahead + 1 + back]
        worn = preposition.text in ("on", "around") and not _is(following, "pronoun")
        return None if worn and not (back and preposition.text == "on") else preposition.sense

    def _landmarks(self, figure: Group, by: Preposition | None, listing: bool | None) -> Group:
        role = by or Preposition("", "at")
        return [
            each for noun in self._take_nouns(listing) for each in self._refer(noun, role, figure)
        ]

    def _take_nouns(self, listing: bool | None) -> list[Noun]:
        """The next noun phrase, and those listed with it."""
        nouns = []
        while isinstance(noun := self._peek(), Noun):
            nouns.append(noun)
            self._rest.pop(0)
            if listing is False or not self._skip_to_joined_noun(listing):
                break
        return nouns

    def _skip_to_joined_noun(self, listing: bool | None) -> bool:
        """Pass 'and' if a noun follows that starts no clause, nor, if `listing` is None, goes on."""
        ahead = 0
        while _is(self._peek(ahead), "joiner"):
            ahead += 1
        after = self._peek(ahead + 1)
        if not ahead or not isinstance(self._peek(ahead), Noun):
            return False
        if (self._has_verb and _is_finite(after)) or not (listing or isinstance(after, Link)):
            return False
        del self._rest[:ahead]
        return True

    def _refer(self, whole: Noun, role: Preposition | None, figure: Group) -> Group:
        """The objects that a noun phrase names, old or new. A subject has no `role`."""
        landmark = role is not None and role.text != "with"
        noun = unwrap(whole, landmark=landmark, opening=not self.mentions)
        if noun.words[-1:] in STAND_INS:
            return self._stand_in(noun)
        singled_out = (
            role is None
            or role.sense in {"under", "above", *SIDEWAYS} - {"behind"}
            or (role.sense == "behind" and landmark)
        )
        if is_scenery(noun, singled_out=singled_out):
            self.scenery.append((figure, role, noun))
            return []
        stuff = noun.head in lexicon.STUFF and role is not None
        if stuff or not is_visible(noun, self._wordnet):
            return []
        if noun.has(lexicon.DEFINITE_DETERMINERS) and "other" not in noun.words:
            wanted = {singular(word) for word in noun.words}
            for mention in reversed(self.mentions):
                if (
                    wanted <= {singular(word) for word in mention.prompt.split()}
                    and mention.head == noun.head
                ):
                    return [mention]
        count = noun.count or (None if noun.plural else 1)
        mention = self._mention(prompt_of(noun), noun.head, count)
        mention.stacked = whole.head == "stack" or "stacked" in noun.words
        if noun.of and has_contents(noun):
            self.claims.append(([mention], "holding", self._refer(noun.of, None, [mention])))
        return [mention]

    def _stand_in(self, noun: Noun) -> Group:
        """'A blue one', 'another', and the two cats of 'one on a chair and the other under it'."""
        if not self.mentions or noun.determiners in (["this"], ["these"], ["those"]):
            return []
        several = [mention for mention in self.mentions if mention.count != 1]
        if noun.determiners == ["each"] or noun.determiners == ["both"]:
            return several[:1]
        like = (self._subjects or several or self._earlier or self.mentions)[0]
        if modifiers := noun.words[:-1]:
            return [self._mention(" ".join([*modifiers, like.head]), like.head, noun.count or 1)]
        if noun.determiners != ["another"] and like not in several:
            return [like]
        if like.count and like in several:
            like.count -= 1
        return [self._mention(like.prompt, like.head, 1)]

    def _mention(self, prompt: str, head: str, count: int | None) -> Mention:
        self.mentions.append(Mention(prompt, head, typical(prompt, self._wordnet), count))
        return self.mentions[-1]


def _is(phrase: Phrase, role: str) -> bool:
    return isinstance(phrase, Link) and phrase.role == role


def _is_finite(phrase: Phrase) -> bool:
    return isinstance(phrase, Verb) and phrase.finite


def _is_own_part(noun: Noun) -> bool:
    return noun.has(lexicon.POSSESSIVES) and noun.head in lexicon.PARTS


def _is_worn(noun: Noun, wearer: Group) -> bool:
    """'A man in a red coat', but not 'a mouse in a boot'."""
    return _any_kind(wearer, {"person"}) and typical(noun.text).kind == "clothing"


def _any_kind(group: Group, kinds: set[str]) -> bool:
    return any(mention.typical.kind in kinds for mention in group)


def _paint(group: Group, description: Noun) -> None:
    """'The car is red' makes it a red car."""
    if COLOURS.keys() & set(description.words):
        for mention in group:
            if not named_colour(mention.prompt):
                mention.prompt = f"{description.text} {mention.prompt}"
