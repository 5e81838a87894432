"""Symbols: what a domain, such as circuits or flowcharts, makes of a board's ink."""
