"""The participants, and how their trials match the items."""

from syntrace.gui.panels.recordings.panel import RECORDING_FILES, RecordingsPanel

__all__ = ["RECORDING_FILES", "RecordingsPanel"]
