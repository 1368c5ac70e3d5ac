"""Recordings of a story, read as unbroken signals in bounded memory."""
