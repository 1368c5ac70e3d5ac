"""The regression of tree depth on the LSTM's activity."""
