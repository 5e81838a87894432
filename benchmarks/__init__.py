"""Timings and memory. Run `python -m benchmarks --help` from the checkout."""
