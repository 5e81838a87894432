"""`pensrv cluster`."""

import click


@click.command()
def cluster() -> None:
    """Run several daemons on loopback, behind HAProxy, with their journal in NATS."""
