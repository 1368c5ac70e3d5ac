"""Lesion to brain: where a layer's fit depends on chosen units."""
