"""Printing what a command lists."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import click

from pensrv.exports.printable import printable
lazy from pensrv_protocol.codec import JSON

form_option = click.option(
    "--format", "form", type=click.Choice(["table", "jsonl"]), default="table", show_default=True
)


def print_table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Columns of numbers stand to the right."""
    lines = [[printable(cell) for cell in row] for row in (heading, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    sides = [">" if isinstance(cell, int) else "<" for cell in (*rows, heading)[0]]
    for line in lines:
        click.echo("  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(line, sides, widths)).rstrip())


def print_jsonl(values: Iterable[object]) -> None:
    for value in values:
        click.echo(JSON.encode(value))


def when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M:%S}"
