"""Which heads and neurons of a transformer its choices between minimal pairs depend on."""
