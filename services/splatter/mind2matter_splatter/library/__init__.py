"""The named objects that the exemplar prior retrieves."""
