"""Symbols and habits that a user teaches by example."""
