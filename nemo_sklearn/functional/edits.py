"""The modifiers as functions."""
