"""Read phrases from left to right, and decide which object each preposition and verb is about."""

from mind2matter.words.wordnet import WordNet
from mind2matter_layout.grammar import lexicon, nouns
from mind2matter_layout.grammar.cast import Cast
from mind2matter_layout.grammar.mentions import (
    Group,
    any_kind,
    is_description,
    is_own_part,
    is_part,
    is_scenery,
    unwrap,
)
from mind2matter_layout.grammar.phrases import (
    Link,
    Noun,
    Phrase,
    Preposition,
    Verb,
    is_finite,
    is_link,
)
from mind2matter_layout.grammar.stream import AND, Listing, Stream
from mind2matter_layout.sizes import ALIVE, HOLDS_ON_TOP, typical

RESTING = ("on", "inside", "within")
DISTANT = ("in the background", "in the distance")
UNPLACED = Preposition("", "at")


def read_clauses(phrases: list[Phrase], wordnet: WordNet | None) -> Cast:
    """The objects that some phrases name, and what they claim of them."""
    terse = not any(
        isinstance(each, Noun) and each.has(lexicon.words("a an the")) for each in phrases
    )
    cast = Cast(wordnet, terse)
    _Reader(Stream(phrases), cast).read()
    cast.settle()
    return cast


class _Reader:
    def __init__(self, stream: Stream, cast: Cast) -> None:
        self.stream, self.cast = stream, cast
        self.subjects: Group = []
        self._start_clause()

    def read(self) -> None:
        while self.stream:
            match self.stream.take():
                case Noun() as noun:
                    self._subject(noun)
                case Verb() as verb:
                    self._verb(verb)
                case Preposition() as preposition:
                    self._preposition(preposition)
                case Link() as link:
                    self._link(link)

    def _start_clause(self) -> None:
        self.earlier, self.subjects = self.subjects, []
        self.focus = self.subjects  # what a preposition would describe
        self.carried: Group = []  # what it would describe if its landmark is small: see `_figure`
        self.listing = True  # whether "and" adds a subject
        self.each = 1  # in "two cups, each on a saucer", how many saucers one stands for
        self.in_scenery = False  # whether the last noun was a setting
        self.stream.after_verb = False

    def _subject(self, noun: Noun) -> None:
        if self.subjects and is_own_part(noun):  # "an owl, its wings spread, ..."
            self._skip_remark()
            return
        if self.subjects and is_description(noun):  # "a cat, black and fluffy, ..."
            self.cast.paint(self.focus, noun)
            return
        own_verb = self.stream.after_verb and is_finite(self.stream.peek())
        # "Two cats, one on a chair" says nothing more of both.
        anew = not noun.words and noun.of is None
        if self.subjects and (own_verb or anew or not self.listing):
            self._start_clause()
        group = self.cast.refer(noun, None, self.subjects)
        if noun.determiners == ["each"] and group:
            self.each = group[0].count or nouns.SEVERAL
        self.subjects += [mention for mention in group if mention not in self.subjects]
        self.focus, self.carried, self.listing = self.subjects, [], True

    def _skip_remark(self) -> None:
        if isinstance(self.stream.peek(), Verb):
            self.stream.take()
        if isinstance(noun := self.stream.peek(), Noun) and is_description(noun):
            self.stream.take()

    def _link(self, link: Link) -> None:
        following = self.stream.peek()
        if link.role == "break" and self.subjects:
            self._start_clause()
            goes_on = link.text in ("but", "while") and isinstance(following, Preposition | Verb)
            if goes_on and not self.stream.starts_clause(link):  # "while sitting on a bench"
                self.subjects += self.earlier
        elif link.role == "joiner" and isinstance(following, Preposition | Verb):
            if self.subjects and self.stream.starts_clause(link):
                self._start_clause()
            self.focus, self.carried, self.in_scenery = self.subjects, [], False
        elif link.role == "relative" and isinstance(following, Verb):
            self.stream.take()
            self._verb(following, relative=True)
        elif link.role == "relative" and isinstance(following, Noun):  # "a mat that a cat is on"
            self._front("within" if link.text == "where" else "", self.focus)
        elif link.role == "pronoun" and isinstance(following, Verb):
            earlier = self.subjects or self.earlier
            self._start_clause()
            self.subjects += earlier
        elif link.role == "negation":
            self.stream.skip_place()
            self._landmarks([], UNPLACED, "none")

    def _front(self, sense: str, landmark: Group) -> None:
        """Start a clause whose subject, still to come, is placed by something already named."""
        self._start_clause()
        self.cast.satellites.append(self.subjects)
        if sense:
            self.cast.claims.append((self.subjects, sense, landmark))

    def _verb(self, verb: Verb, relative: bool = False) -> None:
        sense = lexicon.VERBS.get(verb.lemma, "at")
        if verb.finite and not relative:
            self.focus, self.carried, self.stream.after_verb = self.subjects, [], True
            self.in_scenery = False
        agent, following = self.focus, self.stream.peek()
        self.listing = not self.subjects
        if isinstance(following, Noun):
            holds = sense in ("holding", "having") and any_kind(agent, HOLDS_ON_TOP | {"vessel"})
            if not (relative or holds or any_kind(agent, ALIVE)):
                agent = self.subjects  # "a man on a bench holding a cup"
            self._transitive(agent, verb, sense, following)
            return
        if verb.lemma in lexicon.FLYING:
            self.cast.flying.append(agent)
        if not isinstance(following, Preposition):
            return
        if verb.passive:
            self._passive(agent, verb, sense, following)
        if verb.lemma in lexicon.FLYING and following.text == "from":
            self.stream.swap(Preposition("from", "on"))
        elif verb.lemma in lexicon.DRAPING and following.text == "over":
            self.stream.swap(Preposition("over", "on"))
        elif verb.lemma in lexicon.FEEDING and following.text == "on":
            self.stream.swap(Preposition("on", "touching"))

    def _passive(self, patient: Group, verb: Verb, sense: str, preposition: Preposition) -> None:
        """'Ridden by a girl', 'sat on by a cat' and 'filled with apples'."""
        stream = self.stream
        if stream.peek(1) == Preposition("by", "by") and isinstance(stream.peek(2), Noun):
            sense, preposition = preposition.sense, Preposition("by", "by")
            stream.take()
        if not isinstance(stream.peek(1), Noun):
            return
        if preposition.text == "by" and sense not in ("at", "showing"):
            stream.take()
            agents = self._landmarks(patient, preposition, "any")
            self.cast.claims.append((agents, "holding" if sense == "wearing" else sense, patient))
        elif verb.lemma in lexicon.LADEN and (
            preposition.text == "with" or (verb.lemma, preposition.text) == ("cover", "in")
        ):
            stream.take()
            if self.in_scenery:  # "in a field covered in leaves"
                stream.take_nouns("closing")
            elif patient:
                self._having(patient, "within" if verb.lemma in ("fill", "pack", "stuff") else "on")

    def _transitive(self, agent: Group, verb: Verb, sense: str, following: Noun) -> None:
        if not self.subjects:  # "there is a lamp", "the picture shows a lamp"
            return
        if is_description(following):
            self.stream.take()
            self.cast.paint(agent, following)
        elif sense == "wearing":
            self._take_clothes()
        elif sense in ("having", "holding"):
            self._having(agent, sense)
        elif sense != "showing":
            landmarks = self._landmarks(agent, UNPLACED, "none" if sense in RESTING else "closing")
            if verb.lemma == "fly":  # "a boy flies a kite"
                self.cast.flying.append(landmarks)
            if not landmarks and self.stream.peek() == Preposition("into", "inside"):
                self.stream.swap(UNPLACED)  # "a teapot pours tea into a cup"
            self._claim(agent, sense, landmarks)
            if sense not in RESTING and verb.lemma not in lexicon.SENDING:
                self.focus, self.carried = agent, landmarks

    def _take_clothes(self) -> None:
        """'A suit and tie', but not the dog of 'a man in a coat and a dog'."""
        self.stream.take()
        while self.stream.peek() == AND and _is_clothing(self.stream.peek(1)):
            self.stream.take()
            self.stream.take()
        self.listing = self.focus is self.subjects and not self.stream.after_verb

    def _preposition(self, preposition: Preposition) -> None:
        sense, following = preposition.sense, self.stream.peek()
        self.listing = not self.subjects
        if isinstance(following, Link) and following.text in ("which", "whom"):
            self.stream.take()  # "a bench under which a puppy sleeps"
            self._front(sense, self.focus)
        elif sense == "lacking":
            self.stream.take_nouns("none")
        elif sense in ("having", "holding"):
            if self.subjects:  # otherwise "a kitchen with a stove", and the stove is the subject
                self._having(self.focus, sense)
        elif sense == "within" and any_kind(self.focus, {"person"}) and _is_clothing(following):
            self._take_clothes()  # "a man in a red coat", but not "a mouse in a boot"
        elif isinstance(following, Noun) and not (preposition.complete or self._owned(following)):
            self._place(preposition)
        elif not isinstance(following, Preposition) or sense not in ("at", "on", "by", "within"):
            self._place_by_pronoun(preposition)

    def _owned(self, noun: Noun) -> bool:
        """'The roof' is a part only if something else has been named."""
        others = self.cast.antecedent(self.focus, "on")
        return is_own_part(noun) and bool(others or noun.has(lexicon.POSSESSIVES))

    def _place(self, preposition: Preposition) -> None:
        sense = preposition.sense
        sideways = sense in lexicon.SIDEWAYS and self.subjects
        listing: Listing = "any" if sense == "between" else "closing" if sideways else "none"
        landmarks = self._landmarks(self.focus, preposition, listing)
        figure = self._figure(landmarks)
        if not self.subjects and landmarks:
            self.cast.satellites.append(figure)
        _count_sides(figure, preposition)
        self._claim(figure, sense, landmarks)

    def _place_by_pronoun(self, preposition: Preposition) -> None:
        """'Under it', 'on its back', 'nearby', 'next to each other'."""
        following, figure, cast = self.stream.peek(), self.focus, self.cast
        part = isinstance(following, Noun) and not preposition.complete
        explicit, mutual = part or is_link(following, "pronoun"), is_link(following, "mutual")
        if explicit or mutual:
            self.stream.take()
        if self.carried and figure is not self.subjects and not explicit:
            figure = self.carried if preposition.complete else figure
        it = cast.antecedent(figure, preposition.sense)
        if mutual or preposition.text == "side by side":
            for index, mention in enumerate(figure):
                mention.stacked |= preposition.sense == "on"
                cast.claims.append(([mention], preposition.sense, figure[index + 1 : index + 2]))
        elif explicit or preposition.text not in ("on", "in", "around", "outside", "along"):
            them = following == Link("pronoun", "them") and self.earlier
            cast.claims.append((figure, preposition.sense, self.earlier if them else it))
            if it:
                cast.satellites.append(figure)
                _count_sides(figure, preposition)

    def _claim(self, figure: Group, sense: str, landmarks: Group) -> None:
        if not landmarks:
            return
        self.cast.claims.append((figure, sense, landmarks))
        if sense != "between":
            self.focus, self.carried = landmarks, figure if sense in RESTING else []

    def _figure(self, landmarks: Group) -> Group:
        """In 'a laptop on a desk next to X', a mug is next to the laptop and a bed to the desk."""
        near, far = (max((m.typical.length for m in g), default=0) for g in (self.focus, landmarks))
        waiting = self.carried is self.subjects
        return self.carried if far < 0.4 * near and (self.carried or waiting) else self.focus

    def _having(self, owner: Group, sense: str) -> None:
        """What follows 'with', 'has' or 'holds': parts, contents, or objects by their owner."""
        while isinstance(self.stream.peek(), Noun) and owner:
            listed, place = self.stream.take_nouns("any"), self.stream.take_place()
            held = self._belongings(listed, owner, place, placed=sense != "having")
            if place:
                _count_sides(held, place)
                self.cast.claims.append((held, place.sense, owner))
                self.cast.satellites.append(held)
            elif sense in RESTING:
                self.cast.claims.append((held, sense, owner))
            else:
                self.cast.claims.append((owner, sense, held))
            self.focus, self.carried = owner, held
            if not (place and self.stream.skip_to_joined_noun("any")):
                return

    def _belongings(
        self, listed: list[Noun], owner: Group, place: Preposition | None, placed: bool
    ) -> Group:
        """The objects among what an owner comes with."""
        held: Group = []
        role = Preposition("with", place.sense if place else "having")
        for noun in listed:
            inner = unwrap(noun, landmark=False, opening=False)
            scenery = inner.words and is_scenery(inner, self.cast.wordnet, singled_out=False)
            if place and place.text in DISTANT and (scenery or not inner.determiners):
                self.cast.scenery.append((owner, Preposition("with", "having"), inner))
            elif is_part(inner, owner[-1], placed=placed or place is not None):
                if scenery and inner.head not in nouns.PARTS:
                    self.cast.refer(noun, role, owner)
            else:
                held += self.cast.refer(noun, role, owner)
        return held

    def _landmarks(self, figure: Group, role: Preposition, listing: Listing) -> Group:
        found: Group = []
        for noun in self.stream.take_nouns(listing):
            settings = len(self.cast.scenery)
            group = self.cast.refer(noun, role, figure)
            self.in_scenery = len(self.cast.scenery) > settings
            if self.each > 1 and noun.single and group:
                group[0].count = self.each
            found += group
        return found


def _is_clothing(phrase: Phrase) -> bool:
    return isinstance(phrase, Noun) and (
        typical(phrase.text).kind == "clothing" or is_description(phrase) or phrase.head == "hat"
    )


def _count_sides(figure: Group, preposition: Preposition) -> None:
    """'A lamp on each side' is two lamps."""
    for mention in figure:
        if preposition.both_sides and mention.count in (None, 1):
            mention.count = 2
