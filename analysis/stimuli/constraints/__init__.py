"""Plausibility constraints, from corpus counts and from continuations."""
