"""The panels of the Brain workspace, apart from the recordings."""
