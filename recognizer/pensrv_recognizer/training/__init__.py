"""Generated ink, and the training of the networks."""
