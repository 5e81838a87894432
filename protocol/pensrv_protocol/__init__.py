"""Ink, results and messages as typed structs, and their codec."""
