"""Plot widgets: arrays in, signals out."""
