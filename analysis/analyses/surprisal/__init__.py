"""Word measures by sentence, by condition, and against people's data."""
