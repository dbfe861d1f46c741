"""Simulated EEG of a person who looks at coloured objects."""
