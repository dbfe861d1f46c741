"""The public datasets of the papers, read without running pickled code."""
