"""Every word's surprisal and entropy, from a causal or masked transformer or the LSTM."""
