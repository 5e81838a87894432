"""The commands of the `pensrv` program."""
