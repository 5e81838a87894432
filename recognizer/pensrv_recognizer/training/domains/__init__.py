"""Learning a domain from labelled sketches."""
