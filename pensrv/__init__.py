"""Streaming shape recognition for pen devices."""
