"""The study's table of words: a row for each word of each item."""
