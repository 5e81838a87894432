"""InkML, the W3C's format for ink, as the standard has it and as programs write it."""
