"""Colour names, and the colours that they paint an object."""

import re

Colour = tuple[float, float, float]  # sRGB in 0..1

# Paints rather than screen primaries, so that shading has room on both sides.
_PAINTS = {
    "red": "d62828",
    "crimson scarlet": "c4122f",
    "maroon burgundy": "7a1c2b",
    "orange": "f58220",
    "amber": "f5ad1b",
    "yellow": "f9d71c",
    "gold golden": "dcab32",
    "green": "35a042",
    "teal": "178a8a",
    "turquoise cyan aqua": "35c9cf",
    "blue": "2563d9",
    "navy": "1c2f6b",
    "indigo": "43349c",
    "purple": "8438b5",
    "violet": "935be0",
    "lilac lavender mauve": "bda2e3",
    "magenta": "d42a9c",
    "pink": "f78fb8",
    "brown": "84532e",
    "bronze": "a9713a",
    "tan khaki": "c9a877",
    "beige": "e0cfae",
    "white": "f5f5f2",
    "silver": "bfc3c9",
    "grey gray": "8a8d91",
    "black": "2f2f34",
}
COLOURS: dict[str, Colour] = {
    name: (int(code[:2], 16) / 255, int(code[2:4], 16) / 255, int(code[4:], 16) / 255)
    for names, code in _PAINTS.items()
    for name in names.split()
}

# What a word before a colour mixes it with, and how much.
SHADES = {"light": (1.0, 0.45), "pale": (1.0, 0.55), "dark": (0.0, 0.45), "deep": (0.0, 0.3)}

_NAMED = re.compile(rf"\b(?:({'|'.join(SHADES)}) )?({'|'.join(COLOURS)})\b")


def named_colour(text: str) -> Colour | None:
    """The first colour in lower-case `text`, such as 'red' or 'dark green'."""
    found = _NAMED.search(text)
    if not found:
        return None
    towards, amount = SHADES.get(found[1], (0.0, 0.0))
    red, green, blue = (part + amount * (towards - part) for part in COLOURS[found[2]])
    return red, green, blue
