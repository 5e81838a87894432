"""`pensrv learn`."""

import click


@click.command()
def learn() -> None:
    """Train a domain or a profile from studies or corrected boards."""
