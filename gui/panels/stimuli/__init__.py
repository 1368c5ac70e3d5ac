"""The Stimuli panel: a spreadsheet of items, their word roles, and import, join and export."""
