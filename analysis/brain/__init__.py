"""Meshes, recordings, searchlight RSA and the group test."""
