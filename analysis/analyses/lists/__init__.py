"""Counterbalanced lists of trials, and their files for PsychoPy."""
