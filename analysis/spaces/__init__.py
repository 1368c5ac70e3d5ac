"""Where signals lie, and the maps and regions there."""
