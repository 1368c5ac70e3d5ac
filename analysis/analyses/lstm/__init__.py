"""Agreement, ablation, decoding and tree depth in an LSTM."""
