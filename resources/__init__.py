"""Data that ships with Syntrace. credits.md names each file's source and licence."""

from pathlib import Path

FOLDER = Path(__file__).parent
