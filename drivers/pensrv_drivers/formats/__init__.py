"""Other programs' files, read as sketches."""
