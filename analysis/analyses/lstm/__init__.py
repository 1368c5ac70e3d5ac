"""What the analyses of the LSTM share: its state in the study, its flags and its look."""
