"""Making the plots that a study's figures refer to, from its results as they are now."""
