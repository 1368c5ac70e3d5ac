"""The model that the Units workspace studies: the LSTM, or a transformer."""
