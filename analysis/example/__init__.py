"""The example study."""
