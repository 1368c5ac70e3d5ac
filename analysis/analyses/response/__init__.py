"""Response functions of continuous recordings."""
