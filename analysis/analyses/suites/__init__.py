"""Test suites: SyntaxGym's predictions and BLiMP's minimal pairs, for any model."""
