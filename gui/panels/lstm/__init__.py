"""The panels of the LSTM workspace."""
