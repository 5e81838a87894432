"""Linux input events, from a device or a capture of one, as point streams."""
