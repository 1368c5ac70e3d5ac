"""Statistics on arrays: the verdict, and the kernels of searchlights and cluster tests."""
