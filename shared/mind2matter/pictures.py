"""Stimulus pictures as the networks take them."""

from PIL import Image, ImageOps


def on_white(image: Image.Image) -> Image.Image:
    """Dropping the alpha channel instead would show whatever colour it hid."""
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


def square_on_white(image: Image.Image, side: int) -> Image.Image:
    """Whole and upright."""
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    return on_white(ImageOps.pad(upright, (side, side), Image.Resampling.LANCZOS))
