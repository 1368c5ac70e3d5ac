"""What a model holds or expects at a word, as a measure of the items."""
