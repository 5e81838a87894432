"""Ink in, meaning out. No sockets, clocks or `await`."""
