"""Grand averages, difference waves, maps and single trials, computed as you look."""
