"""The dependency arcs that BERT gives a sentence as each word arrives."""
