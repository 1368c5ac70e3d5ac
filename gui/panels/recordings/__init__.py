"""The participants, and how their trials match the items."""

from syntrace.gui.panels.recordings.panel import RecordingsPanel

__all__ = ["RecordingsPanel"]
