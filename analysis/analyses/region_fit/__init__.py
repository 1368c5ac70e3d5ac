"""A region as one pattern, by layer and time."""
