"""Regression and contrasts of single trials or averages, at every place and time."""
