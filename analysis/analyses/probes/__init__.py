"""How well the probes do, and training more."""
