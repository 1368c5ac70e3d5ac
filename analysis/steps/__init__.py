"""One declaration per analysis: its settings, how it runs and its methods sentence."""
