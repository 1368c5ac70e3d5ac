"""The window. Private: the commands are the stable interface."""
