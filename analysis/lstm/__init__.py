"""Word-level LSTMs: checkpoints, activity, agreement, ablation, decoding and training."""
