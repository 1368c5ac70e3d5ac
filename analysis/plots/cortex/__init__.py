"""Scenes of the cortex and the scalp, which need no display."""
