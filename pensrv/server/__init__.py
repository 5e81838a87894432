"""The daemon: one port for websockets and HTTP."""
