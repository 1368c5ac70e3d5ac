"""What the analyses of BERT and the measures share: the model, readings and constraints."""
