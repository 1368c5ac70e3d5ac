"""Hugging Face models, and the probes that read parse depth from them."""
