"""From a lab's files to participants whose trials are matched to the items."""
