"""Trials as each kind of file holds them."""
