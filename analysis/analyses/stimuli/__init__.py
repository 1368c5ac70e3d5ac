"""The items and their measures, described."""
