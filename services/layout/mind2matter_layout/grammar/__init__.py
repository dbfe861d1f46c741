"""A grammar of captions. `parser` goes from words to phrases, to claims, to a description."""
