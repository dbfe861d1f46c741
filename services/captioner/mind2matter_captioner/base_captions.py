"""Generated captions for the base mapper: any object, often with a colour or a setting."""

import random

COUNTED = """
ant, apple, armchair, axe, backpack, ball, balloon, banana, barn, basket, bear, bed, bee, bell,
bench, bicycle, bird, boat, book, boot, bottle, bowl, box, bridge, broom, bucket, bus, butterfly,
cactus, cake, camel, camera, candle, canoe, car, carrot, castle, cat, chair, clock, coat, cone, cow,
crab, crown, cube, cup, cylinder, deer, desk, dog, dolphin, door, drum, duck, eagle, egg, elephant,
envelope, face, fish, flag, flower, fork, fox, frog, glove, guitar, hammer, hand, hat, heart,
helicopter, horse, hourglass, house, igloo, jacket, kettle, key, kite, knife, ladder, lamp, laptop,
leaf, lemon, lion, monkey, motorcycle, mug, mushroom, onion, orange, owl, parrot, pear, pencil,
penguin, person, piano, pig, pizza, plane, pyramid, rabbit, ring, robot, rocket, rose, sheep, ship,
shirt, shoe, snake, sofa, spoon, star, table, teapot, tent, tiger, tractor, train, tree, truck,
trumpet, turtle, umbrella, unicorn, vase, violin, whale, zebra, alarm clock, Arctic fox,
chest of drawers, Christmas tree, fire engine, French horn, hot-air balloon, ice cream cone,
light bulb, office chair, polar bear, rocking horse, school bus, scrambled image, Siamese cat,
sports car, T-shirt, teddy bear, tennis racket, traffic light, upright face, washing machine,
watering can, wine glass
"""
UNCOUNTED = """
binoculars, bread, broccoli, cheese, clothing, dogs, faces, flowers, food, furniture, grapes,
headphones, houses, jeans, pliers, rice, roller skates, sunglasses, tools, trousers
"""
COLOURS = "black, blue, brown, gold, green, grey, orange, pink, purple, red, silver, white, yellow"
SETTINGS = """
at night, in a field, in a forest, in a garden, in a kitchen, in a park, in the sky, in the snow,
in the water, on a beach, on a shelf, on a street, on a table, on a wooden floor, on the grass
"""


def base_captions(count: int, rng: random.Random) -> list[tuple[str, str, str]]:
    """Rows of what was seen, the predicted label, and the caption to write.

    One label in five is not what was seen. The caption follows the label, so that a mapper
    takes the details from the embedding and leaves the object to the prompt.
    """
    counted, uncounted, colours, settings = (
        [item.strip() for item in text.split(",")]
        for text in (COUNTED, UNCOUNTED, COLOURS, SETTINGS)
    )
    nouns = counted + uncounted

    def sentence(colour: str, noun: str, setting: str) -> str:
        text = f"{colour} {noun} {setting}".strip()
        if noun in uncounted:
            return f"{text[0].upper()}{text[1:]}."
        vowel = text.lower().startswith((*"aeiou", "hour")) and not text.startswith("uni")
        return f"{'An' if vowel else 'A'} {text}."

    rows = []
    for _ in range(count):
        colour = rng.choice(colours) if rng.random() < 0.6 else ""
        setting = rng.choice(settings) if rng.random() < 0.35 else ""
        seen = rng.choice(nouns)
        label = rng.choice(nouns) if rng.random() < 0.2 else seen
        rows.append((sentence(colour, seen, setting), label, sentence(colour, label, setting)))
    return rows
