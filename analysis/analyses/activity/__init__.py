"""The LSTM's gates and states, over one sentence and over a set."""
