"""Where sessions are stored: for each name, a log of opaque records."""
