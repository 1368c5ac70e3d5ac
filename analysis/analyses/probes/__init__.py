"""How well the depth probes do, and training more."""
