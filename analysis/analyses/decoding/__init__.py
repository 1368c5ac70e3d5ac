"""The subject's number, decoded across time."""
