"""The Stimuli workspace: the sheet of items, the balance of their conditions, and lists."""
