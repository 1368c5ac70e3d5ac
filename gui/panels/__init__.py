"""One dock each. Panels meet only through the session."""
