"""The words that the grammar treats specially. Nouns are singular, and verbs uninflected."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _meanings(**phrases: str) -> dict[str, str]:
    return {phrase.strip(): key for key, text in phrases.items() for phrase in text.split(",")}


NUMBERS = {
    word: count
    for count, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen twenty".split()
    )
} | {"both": 2, "dozen": 12, "thirty": 30, "forty": 40, "fifty": 50, "hundred": 100}
NUMBERS |= {"thousand": 1000, "million": 1_000_000, "no": 0, "single": 1}
SEVERAL = 3  # what an uncounted plural comes to
SINGULAR_DETERMINERS = _words("a an another each every")
DEFINITE_DETERMINERS = _words("the this these those")
POSSESSIVES = _words("its his her their my your our whose")
DETERMINERS = (
    SINGULAR_DETERMINERS
    | DEFINITE_DETERMINERS
    | POSSESSIVES
    | _words("some several many few various multiple numerous any")
)
PRONOUNS = _words("it them him he she they itself")
RELATIVES = _words("that which who whom where")
JOINERS = _words(", and & plus or")
BREAKS = _words(". ; : ! ? while whilst whereas but as when then")
AUXILIARIES = _words("is are was were be been being am")
FILLERS = _words(
    "there here i we you me us what not also all just right very quite rather too so still "
    "together alone high low far close up down out off away back straight halfway half upside "
    "upright asleep awake alive please will would could should may might must does do did"
)

# "In", "with" and "by" mean several things, which the parser tells apart. "At" names no relation.
PREPOSITIONS = _meanings(
    on="on, upon, onto, atop, astride, aboard, on top of, on top, on the top of, at the top of, "
    "across, along, draped over, draped across",
    inside="inside, inside of, within, into, out of",
    under="under, underneath, beneath, below, in the shade of, in the shadow of",
    above="above, over, overhead, over the top of, on the ceiling above",
    beside="beside, next to, near, near to, nearby, close to, close by, alongside, against, "
    "adjacent to, opposite, across from, around, round about, among, amongst, amid, past, toward, "
    "towards, outside, outside of, side by side, side by side with, at the foot of, at the base of, "
    "at the side of, by the side of, to the side of, on either side of, on each side of, "
    "on both sides of, on either side, on each side, on both sides, by its side, by his side, "
    "by her side, at its side, at his feet, at her feet, at its feet, at its base, at its foot",
    between="between, in between",
    behind="behind, in back of, at the back of, to the rear of, beyond, in the background, "
    "in the distance, at the back, in the back",
    front="in front of, in front, before, ahead of, at the front of, in the foreground, "
    "at the front, in the front, out front",
    holding="full of",
    having="with, along with, together with",
    lacking="without, instead of, like, made of, made from, made out of, shaped like",
    at="at, to, from, through, during, for, after, about, of",
    by="by",
    within="in",
)
for _side in ("left", "right"):
    PREPOSITIONS |= {
        f"{lead} {owner} {side}{link}": _side
        for lead in ("to", "on", "at")
        for owner in ("the", *POSSESSIVES)
        for side in (_side, f"{_side} side", f"{_side} hand side", f"{_side}-hand side")
        for link in ("", " of")
    } | {f"{_side} of": _side}

# Where a verb puts its subject, seen from its object. Any other verb leaves them side by side.
VERBS = _meanings(
    on="ride, mount, climb, top, cover, straddle, crown, surf, adorn, decorate, line",
    within="occupy, fill, inhabit, drive, pilot, row, paddle, enter",
    holding="hold, contain, carry, support, bear, house, store, display, enclose, balance, cradle",
    behind="follow, chase, push, pursue, trail, stalk",
    front="lead, pull, tow, drag, block, obscure, precede",
    above="shade, shelter, overhang, overshadow",
    beside="surround, flank, face, touch, adjoin, accompany",
    having="have, feature, sport, include",
    wearing="wear, dress",
    showing="show, depict, see, picture, be",
)
# "A tray loaded with cups" holds them.
LADEN = _words("fill top load pile stack cover pack stuff line heap set lay crown")
FLYING = _words("fly float hover soar hang suspend glide drift levitate dangle flutter circle")
# Verbs that could be read as nouns, and in a caption seldom are.
ACTIONS = (
    _words(
        "stand rest lie lay sit lean perch sleep wait walk run jump swim play look watch graze hide "
        "eat drink read use grow crawl land roll sail stop move park nap curl tower rise peek kick"
    )
    | FLYING
    | VERBS.keys()
)

# "A herd of cows": how many the noun after "of" comes to.
GROUPS = {"pair": 2, "couple": 2, "trio": 3} | dict.fromkeys(
    _words(
        "group herd flock bunch pile stack row set collection cluster pack swarm school fleet line "
        "heap family number lot variety assortment crowd litter handful"
    ),
    SEVERAL,
)
PICTURES = _words(
    "photo photograph picture image view close-up closeup shot scene render rendering"
)
# One object, though plural in form.
PLURAL_ONLY = _words(
    "scissors glasses sunglasses goggles binoculars headphones earphones pliers tongs tweezers "
    "trousers pants jeans shorts pajamas pyjamas clothes stairs drawers grapes fries chips noodles "
    "skis chopsticks bagpipes scales"
)

# Said of an object, these belong to it.
PARTS = _words(
    """
    antenna antler arm armrest back backrest balcony band bark barrel base beak beard bell belly belt
    blade body bonnet border bottom bow bracelet branch bridle brim bristle buckle bumper button
    cable canopy center centre chain cheek chest chimney claw coat collar cord cork corner cover
    crust cushion deck design dial display dome door dot drawer ear earring edge end engine
    expression eye eyebrow face fang feather fin finger finish flame foliage foot frame front
    frosting fur grille grin hair hand handle handlebar harness head headboard headlight heel hood
    hoof horn hull hump icing key keyboard keypad knee knob label lace lampshade lap leaf leash leg lens lid
    light line lip logo mane mark marking mast middle motif moustache mouth mustache neck necklace
    nose number nozzle paint panel patch pattern paw pedal peel petal plumage pocket porch print
    propeller ribbon rim roof root rotor saddle sail scale screen seat seed shade shell shoulder
    side skin sleeve smile snout sole spike spine spoiler spot spout sprinkle stalk stem strap string
    stripe surface tag tail tentacle text texture thorn tip tire tongue tooth top topping trim trunk
    turret tusk tyre wheel whisker wick window windshield wing wool writing zipper
    """
)
# What things are filled with, or made of.
STUFF = _words(
    "coffee tea milk juice wine beer soup cream foam sugar sauce steam smoke dust metal wood plastic "
    "steel leather gold silver chocolate food"
)
# What can lie under a scene.
GROUNDS = _words(
    "grass lawn meadow field pasture moss floor floorboard deck tile pavement sidewalk concrete "
    "patio path sand beach desert dune shore snow ice road street asphalt runway highway gravel dirt "
    "soil mud trail carpet ground"
)
WATERS = _words("water lake sea ocean river pond stream")
SKIES = _words("sky air midair mid-air space cloud ceiling flight")
# These surround a scene, unless the caption singles one out: "a cloud above a hill".
LANDMARKS = _words("mountain hill cliff island cloud sun moon star wall pond pool building")
SETTINGS = (
    GROUNDS
    | WATERS
    | SKIES
    | LANDMARKS
    | _words(
        """
        airport alley arena attic backdrop background backyard bank basement bathroom bay bedroom
        cafe campsite canal canyon city classroom coast countryside court courtyard dock driveway
        enclosure environment farm foreground forest gallery garden grassland gym habitat hall
        hallway harbor harbour hillside horizon jungle kitchen lab laboratory landscape lane library
        lot marina market museum nature neighborhood neighbourhood office orchard park pier pitch
        plain platform playground plaza prairie railroad railway rainforest ranch reef restaurant
        riverbank roadside room savanna savannah scenery seabed seaside setting skyline slope stadium
        stage station store studio suburb surroundings swamp tabletop terrace town track valley
        village vineyard warehouse wave wild wilderness woodland woods workshop yard zoo
        afternoon autumn dark darkness dawn day daylight daytime dusk evening fog mist moonlight
        morning night noon rain shadow spring storm summer sunlight sunrise sunset sunshine twilight
        weather wind winter breeze light lighting shade
        """
    )
)
ABSTRACT = (
    PICTURES
    | GROUPS.keys()
    | _words(
        "angle appearance area atmosphere bloom circle color colour condition detail direction "
        "distance focus formation glow height look motion nothing place pose position profile "
        "reflection rest shape size something speed style time tone viewer way anything everything"
    )
)
