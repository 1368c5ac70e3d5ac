"""This computer: its GPU and its user's preferences."""
