"""Two measures against each other."""
