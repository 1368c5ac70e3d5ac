"""What commands are built from: flags, the reading of their inputs, and printing."""
