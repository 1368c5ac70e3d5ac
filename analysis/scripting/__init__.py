"""What stands behind `syntrace.analysis.api` and Copy as Python."""
