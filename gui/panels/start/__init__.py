"""The start page, which shows while no study does."""

from syntrace.gui.panels.start.page import StartPage

__all__ = ["StartPage"]
