"""`pensrv studies`."""

import click


@click.group()
def studies() -> None:
    """Manage studies."""
