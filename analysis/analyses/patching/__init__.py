"""Where a transformer carries what tells the two sentences of a minimal pair apart."""
