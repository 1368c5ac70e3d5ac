"""Searchlight representational similarity analysis."""
