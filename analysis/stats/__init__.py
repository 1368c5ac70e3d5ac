"""What counts as significant, and the shuffles of items that it rests on."""
