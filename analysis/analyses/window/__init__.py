"""Tests of one mean amplitude a trial: in a chosen window, and between language models."""
