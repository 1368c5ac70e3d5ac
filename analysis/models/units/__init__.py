"""The heads, neurons and blocks of a Hugging Face language model, watched and switched off."""
