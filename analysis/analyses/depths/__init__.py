"""Parse depth in BERT, word by word."""
