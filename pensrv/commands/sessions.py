"""`pensrv sessions`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pensrv.commands import options, output

if TYPE_CHECKING:
    from pensrv.catalogue import Catalogue


@click.group(invoke_without_command=True)
@options.finding_the_daemon
@click.pass_context
def sessions(context: click.Context, /, **given: Any) -> None:
    """List, export and delete stored sessions.

    It asks the daemon if one is running, and otherwise opens the state folder. With no command, it lists.
    """
    context.obj = given
    if not context.invoked_subcommand:
        context.invoke(list_sessions)


@sessions.command("list")
@click.option("--format", "form", type=click.Choice(["table", "jsonl"]), default="table", show_default=True)
@options.finding_the_daemon
def list_sessions(form: str, **given: Any) -> None:
    """Show each session's size and last change."""
    from datetime import datetime

    from pensrv.exports.printable import printable
    from pensrv.exports.text import json_line

    summaries = _catalogue(given).summaries()
    if form == "jsonl":
        click.echo("".join(map(json_line, summaries)), nl=False)
        return
    rows = [("session", "strokes", "rev", "changed")]
    for each in summaries:
        changed = f"{datetime.fromtimestamp(each.changed):%Y-%m-%d %H:%M:%S}"
        rows.append((printable(each.name), str(each.strokes), str(each.rev), changed))
    width = max(len(row[0]) for row in rows)
    for name, strokes, rev, changed in rows:
        click.echo(f"{name:<{width}}  {strokes:>7}  {rev:>7}  {changed}")


@sessions.command()
@click.argument("names", nargs=-1, required=True)
@output.choosing("jsonl")
@options.finding_the_daemon
def export(names: tuple[str, ...], form: str, folder: Path | None, **given: Any) -> None:
    """Print or save sessions: as a sketch file with their shapes, or for another program."""
    from pensrv.exports.page import as_page

    output.deliver(map(as_page, map(_catalogue(given).export, names)), form, folder, ink=True)


@sessions.command()
@click.argument("names", nargs=-1, required=True)
@options.finding_the_daemon
def delete(names: tuple[str, ...], **given: Any) -> None:
    """Delete sessions and their ink, for good."""
    catalogue = _catalogue(given)
    for name in names:
        catalogue.delete(name)


def _catalogue(given: dict[str, Any]) -> "Catalogue":
    from pensrv.catalogue import open_catalogue
    from pensrv_clients.settings import load_settings

    context = click.get_current_context()
    settings = load_settings(**context.obj | {name: value for name, value in given.items() if value is not None})
    return context.with_resource(open_catalogue(settings))
