"""Encoding models: ridge regression from a layer's word vectors to word-locked activity."""
