"""Lexical constraints on a noun and a verb: from corpus counts, norms or continuations."""
