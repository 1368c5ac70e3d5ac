"""Language models, and what is asked of any of them."""
