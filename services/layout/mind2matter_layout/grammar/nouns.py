"""Nouns that are not simply objects: groups, parts, stuff and settings. All are singular."""

from mind2matter_layout.grammar.lexicon import words

SEVERAL = 3  # what an uncounted plural comes to
# "A herd of cows": how many the noun after "of" comes to.
GROUPS = {"pair": 2, "couple": 2, "trio": 3} | dict.fromkeys(
    words(
        """
        arrangement array assortment bouquet bunch bundle cluster collection colony crowd family
        fleet flock group handful heap herd line litter lot number pack pile pod pride row school
        selection series set stack swarm team variety
        """
    ),
    SEVERAL,
)
PICTURES = words(
    """
    cartoon close-up closeup depiction drawing illustration image photo photograph picture render
    rendering scene shot silhouette sketch snapshot view
    """
)
# One object, though plural in form.
PLURAL_ONLY = words(
    """
    bagpipes binoculars chips chopsticks clothes drawers earphones fries glasses goggles grapes
    headphones jeans noodles pajamas pants pliers pyjamas scales scissors shorts skis stairs
    sunglasses tongs trousers tweezers
    """
)
SAME_IN_PLURAL = words("sheep deer fish goldfish moose bison salmon trout reindeer cattle aircraft")

# Said of an object, these belong to it.
PARTS = words(
    """
    antenna antler arm armrest back backrest balcony band bark barrel base beak beard bell belly
    belt blade body bonnet border bottom bow bracelet branch bridle brim bristle buckle bumper
    button cable canopy center centre chain cheek chest chimney claw coat collar cord cork corner
    cover crust cushion deck design dial display dome door dot drawer ear earring edge end engine
    expression eye eyebrow face fang feather fin finger finish flame foliage foot frame front
    frosting fur grille grin grip hair hand handle handlebar harness head headboard headlight heel
    hood hoof horn hull hump icing key keypad knee knob label lace lampshade lap leaf leash leg lens
    lid light line lip logo mane mark marking mast middle motif moustache mouth mustache neck
    necklace nose nozzle number paint panel patch pattern paw pedal peel petal plumage pocket porch
    print propeller ribbon rim roof root rotor saddle sail scale screen seat seed shade shell
    shoulder side skin sleeve smile snout sole spike spine spoiler spot spout sprinkle stalk stem
    strap string stripe surface tag tail tentacle text texture thorn tip tire tongue tooth top
    topping trim trunk turret tusk tyre wheel whisker wick window windshield wing wool writing
    zipper
    """
)
# These belong only to some objects, given by kind or by name.
PARTS_OF = {
    "animal": words("comb crest"),
    "person": words("backpack"),
    "building": words("tower clock flag cross sign garage column pillar arch gate"),
    "vehicle": words("basket bed ladder sign flag mirror"),
    "tree": words("ornament star"),
    **dict.fromkeys(("laptop", "piano", "phone", "typewriter"), words("keyboard camera")),
    **dict.fromkeys(("bicycle", "bike", "scooter", "motorcycle"), words("basket rack mirror")),
    "snowman": words("hat carrot stick"),
    "mushroom": words("cap"),
    "bottle": words("cap"),
    "table": words("pocket"),
}
# On a table or a seat, these are loose objects and no parts.
LOOSE = words("bell cushion feather key leaf shell")
# These belong to an object even where the caption says that they are "on it".
MARKINGS = words(
    """
    design dot graffiti label lettering logo mark marking motif pattern print spot sprinkle stain
    sticker stripe text word writing
    """
)
# Any food that comes with one of these is an ingredient.
DISHES = words("pizza sandwich burger hamburger salad taco soup omelette")
# What things are filled with, or made of.
STUFF = words(
    """
    beer chocolate coffee cream dust foam food gold juice leather liquid metal milk plastic sauce
    silver smoke soup steam steel sugar tea wine wood
    """
)
# What can lie under a scene.
GROUNDS = words(
    """
    asphalt beach carpet cobblestone concrete deck desert dirt dune field floor floorboard flooring
    grass gravel ground highway ice lawn meadow moss mud pasture path patio pavement road runway
    sand shore sidewalk snow soil street tarmac tile trail turf
    """
)
WATERS = words("water lake sea ocean river pond stream creek lagoon")
SKIES = words("sky air midair mid-air space cloud ceiling flight")
TIMES = words(
    """
    afternoon autumn blizzard breeze dark darkness dawn day daylight daytime dusk evening fog
    lighting mist moonlight morning night noon rain shade shadow snowstorm spring storm summer
    sunlight sunrise sunset sunshine tide twilight weather wind winter
    """
)
# These surround a scene, unless the caption singles one out: "a cloud above a hill".
LANDMARKS = words("mountain hill cliff island cloud sun moon star wall pond pool building light")
SETTINGS = (
    GROUNDS
    | WATERS
    | SKIES
    | LANDMARKS
    | TIMES
    | words(
        """
        airport alley arena attic backdrop background backyard balcony bank barnyard basement
        bathroom bay bedroom boardwalk cafe campsite canal canyon cave city classroom clearing coast
        corner corridor countryside court courtyard crosswalk dock driveway enclosure environment
        farm farmyard floe foreground forest freeway gallery garden grassland gym habitat hall
        hallway harbor harbour hillside hole horizon hotel intersection jungle kitchen lab
        laboratory landscape lane launchpad library lot mall marina market marsh museum nature
        neighborhood neighbourhood nowhere nursery office orchard outdoors paddock park pier pitch
        plain platform playground plaza porch prairie railroad railway rainforest ranch reef
        restaurant riverbank roadside rooftop room savanna savannah scenery school seabed seaside
        setting shoreline showroom skyline slope stadium stage station step store studio suburb
        supermarket surface surroundings swamp tabletop terrace town track tundra tunnel underwater
        valley village vineyard warehouse waterfront wave wild wilderness woodland woods workshop
        yard zoo
        """
    )
)
# With WordNet, so is any kind of these.
PLACES = {"location", "room", "area", "body of water", "geological formation", "road", "vegetation"}
NOTHINGS = words("nothing something anything everything none nobody")
ABSTRACT = (
    PICTURES
    | NOTHINGS
    | GROUPS.keys()
    | words(
        """
        2d 3d 4k 8k angle appearance area atmosphere bloom bokeh color colour condition detail
        direction distance dslr focus formation glow hd height look motion photorealistic place pose
        position profile quality reflection resolution rest shape size speed style time tone viewer
        way
        """
    )
)
