"""A study's current results as a page, figures and tables fit for a paper."""
