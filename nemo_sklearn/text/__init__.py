"""What the filters and modifiers stand on: containers, word splitters, hash order, parameters."""
