"""Scores of a model on recordings it has not seen, each with an interval and beside controls."""
