"""The named objects that the exemplar prior retrieves."""

from mind2matter_splatter.library.catalogue import Exemplar, Library
from mind2matter_splatter.library.solid import Solid

__all__ = ["Exemplar", "Library", "Solid"]
