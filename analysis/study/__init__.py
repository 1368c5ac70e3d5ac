"""The study folder: its contents, its results and what is stale."""
