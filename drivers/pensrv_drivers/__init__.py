"""Devices, feeds, recordings and ink files, as point streams."""
