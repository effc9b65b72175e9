"""fastText scores as functions."""
