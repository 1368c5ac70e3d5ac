"""Checking that an installation works."""
