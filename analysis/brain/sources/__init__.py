"""Readers for the files that labs have, and the steps from them to trials on a mesh."""
