"""Directed influence between two effects."""
