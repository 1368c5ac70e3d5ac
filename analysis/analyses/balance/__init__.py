"""Measures beside the items, how conditions differ on them, and the best-matched subset."""
