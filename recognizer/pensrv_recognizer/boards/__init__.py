"""Reading a whole board, one neighbourhood at a time."""
