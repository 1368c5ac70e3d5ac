"""A folder for each analysis. `catalogue` lists them."""
