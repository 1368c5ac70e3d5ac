"""The engine, free of Qt and VTK. Private: the commands are the stable interface."""
