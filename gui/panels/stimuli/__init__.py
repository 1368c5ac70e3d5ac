"""The Stimuli panel: a spreadsheet of items, their word roles, and import, join and export."""

from syntrace.gui.panels.stimuli.panel import StimuliPanel

__all__ = ["StimuliPanel"]
