"""The function words and verbs that the grammar knows. Verbs are uninflected."""

import re


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _meanings(**phrases: str) -> dict[str, str]:
    return {phrase.strip(): key for key, text in phrases.items() for phrase in text.split(",")}


NUMBERS = {
    word: count
    for count, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    )
}
NUMBERS |= {"eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15}
NUMBERS |= {"sixteen": 16, "seventeen": 17, "eighteen": 18, "nineteen": 19, "twenty": 20}
NUMBERS |= {"thirty": 30, "forty": 40, "fifty": 50, "hundred": 100, "thousand": 1000}
NUMBERS |= {"million": 1_000_000, "no": 0, "single": 1, "dozen": 12}

SINGULAR_DETERMINERS = words("a an another each every")
DEFINITE_DETERMINERS = words("the this these those")
POSSESSIVES = words("its his her their my your our whose")
DETERMINERS = (
    SINGULAR_DETERMINERS
    | DEFINITE_DETERMINERS
    | POSSESSIVES
    | words("some several many few various multiple numerous assorted any")
)
ARTICLES = DETERMINERS | NUMBERS.keys()
PRONOUNS = words("it them him he she they itself")
RELATIVES = words("that which who whom where")
JOINERS = words(", and & plus or")
BREAKS = words(". ; : ! ? while whilst whereas but as when then")
AUXILIARIES = words("is are was were be been being am")
FILLERS = words(
    "there here i we you me us someone somebody what also all just right very quite rather too so "
    "still together alone high low far close up down out off away back straight halfway half "
    "upside upright asleep awake alive please will would could should may might must does do did"
)

_UNITS = "(foot|feet|inch|inches|steps?|yards?|(centi)?met(er|re)s?)"
_PICTURE = "(photo|photograph|picture|image|scene)"
# Other ways to say what the grammar reads, and remarks that say nothing of the objects.
REWORDINGS = {
    re.compile(rf"\b(?:{pattern})\b"): replacement
    for pattern, replacement in {
        r"(there|it|that|here)'s": r"\1 is",
        r"(is|are)n't": r"\1 not",
        r"(i|we|you|one) can": "",
        r"(appear|seem)s? to be|(?<=^it )looks like|(?<=^this )looks like": "is",
        r"half a dozen|a half dozen": "six",
        r"as well as": "and",
        r"both(?! sides)|\w+ o'clock": "",
        r"(\w+er|more \w+) than": "beside",
        rf"(about )?(a few|\w+) {_UNITS}(?= (to|behind|in front|above|below|away|from))": "",
        rf"in (this|the) {_PICTURE}(?! *frame)": "",
        rf"^(the|this|an?) {_PICTURE} (show|depict|feature|contain|display)(s|ing)": "",
        r"close[ -]up(?= of| view| shot| photo| image| picture)": "close-up",
        r"(?:far|immediate|very|top|upper|lower|bottom) (left|right|top|back|front)": r"\1",
        r"(at|into|towards?|to|for|from|facing) the (camera|viewer)": "",
        r"(seen |viewed )?from (above|below|behind)(?= *([,.;]|$))": "",
        r"on a (leash|lead)|on display|face (down|up)|in half|in a circle|from left to right": "",
        r"(a \w+ )?depth of field": "",
        r"one on top of (another|the other)(?! *\w)": "on top of each other",
    }.items()
}

# "In", "with" and "by" mean several things, which sizes tell apart. "At" names no relation.
PREPOSITIONS = _meanings(
    on="on, upon, onto, atop, astride, aboard, on top of, on top, on the top of, at the top of, "
    "across, along",
    inside="inside, inside of, within, into, out of",
    under="under, underneath, beneath, below, in the shade of, in the shadow of",
    above="above, over, overhead, over the top of, on the ceiling above",
    beside="beside, besides, next to, near, near to, nearby, close to, close by, alongside, "
    "against, adjacent to, opposite, across from, around, round about, among, amongst, amid, past, "
    "toward, towards, outside, outside of, side by side, side by side with, at the foot of, "
    "at the base of, at the side of, by the side of, to the side of, to the side, to one side, "
    "on either side of, on each side of, on both sides of, on either side, on each side, "
    "on both sides, by its side, by his side, by her side, at its side, at his feet, at her feet, "
    "at its feet, at its base, at its foot",
    between="between, in between",
    behind="behind, in back of, at the back of, to the rear of, at the rear of, beyond, "
    "in the background, in the distance, at the back, in the back",
    front="in front of, in front, before, ahead of, at the front of, in the foreground, "
    "at the front, in the front, out front",
    holding="full of",
    having="with, along with, together with, accompanied by",
    lacking="without, instead of, like, made of, made from, made out of, shaped like",
    at="at, to, from, through, during, for, after, about, of",
    bottom="at the bottom of",
    by="by",
    within="in, at the centre of, at the center of",
)
PREPOSITIONS |= {
    f"{lead} {owner} {side}{hand}{link}": side
    for side in ("left", "right")
    for lead in ("to", "on", "at")
    for owner in ("the", *POSSESSIVES)
    for hand in ("", " side", " hand side", "-hand side")
    for link in ("", " of")
} | {"left of": "left", "right of": "right"}
# A preposition that ends in one of these takes no noun: "in the background, a windmill".
PLACES = words("background distance foreground left right side sides back front top overhead")
SIDEWAYS = words("beside between left right behind front")

# Where a verb puts its subject, seen from its object. Any other verb leaves them side by side.
VERBS = _meanings(
    on="cross, ride, mount, climb, top, cover, straddle, crown, surf, adorn, decorate, line",
    within="occupy, fill, inhabit, drive, pilot, row, paddle, enter",
    holding="hold, contain, carry, support, bear, house, store, display, enclose, balance, cradle",
    behind="follow, chase, push, pursue, trail, stalk",
    front="lead, pull, tow, drag, draw, block, obscure, hide, precede",
    above="shade, shelter, overhang, overshadow",
    beside="surround, flank, face, touch, adjoin, accompany, encircle",
    having="have, feature, sport, include, showcase",
    wearing="wear, dress",
    showing="show, depict, see, picture, be",
)
# "A tray loaded with cups" holds them.
LADEN = words("fill stock top load pile stack cover pack stuff line heap set lay crown")
FLYING = words("fly float hover soar hang suspend glide drift levitate dangle flutter circle")
# What follows the object of one of these places the object: "a boy puts a cup on a table".
SENDING = words("put place set lay leave drop throw toss keep watch observe chase admire")
# "Over" after one of these is on top.
DRAPING = words("drape throw lay spread sling fold stretch crawl creep walk")
# "On" after one of these need not mean on top.
FEEDING = words("feed munch nibble chew gnaw snack graze lean")
# In a caption these are verbs, even straight after a noun.
POSTURES = words("sit lie lay lean sleep wait hang graze hover play walk swim grow")
# Verbs that could be read as nouns, and in a caption seldom are.
ACTIONS = (
    words(
        "stand rest perch run jump look watch eat drink read use crawl land roll sail stop move "
        "park nap curl tower rise peek kick"
    )
    | POSTURES
    | FLYING
    | VERBS.keys()
)
UNCHANGED_PARTICIPLES = words("set put cut spread split shut")
