"""Plots as plain descriptions, which the window and Matplotlib both render."""
