"""Support for the filters and modifiers: containers, word splitters, hash order, parameters."""
