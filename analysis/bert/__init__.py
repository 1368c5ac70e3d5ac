"""Word vectors, depth probes and word-by-word parse depths."""
