"""Linear steps from the rows of a file to the places that are analysed."""
