"""The word-level LSTM: its files, its arithmetic and its training."""
