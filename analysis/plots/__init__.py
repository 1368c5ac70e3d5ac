"""Descriptions of plots, and drawing them with no display."""
