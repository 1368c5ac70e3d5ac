"""The items' constraints, and what correlates with them."""
