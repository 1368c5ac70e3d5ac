"""The weights of the LSTM's units: out to the verbs, and into their gates."""
