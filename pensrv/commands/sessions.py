"""`pensrv sessions`."""

from pathlib import Path
from typing import Any

import click

from pensrv.commands import options, output
from pensrv.commands.tables import form_option, print_jsonl, print_table, when
lazy from pensrv.exports.page import as_page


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
@form_option
@options.finding_the_daemon
def list_sessions(form: str, **given: Any) -> None:
    """Show each session's size and last change."""
    summaries = options.catalogue(given).summaries()
    if form == "jsonl":
        return print_jsonl(summaries)
    rows = [(each.name, each.strokes, each.rev, when(each.changed)) for each in summaries]
    print_table(("session", "strokes", "rev", "changed"), rows)


@sessions.command()
@click.argument("names", nargs=-1, required=True)
@output.choosing("jsonl")
@options.finding_the_daemon
def export(names: tuple[str, ...], form: str, folder: Path | None, **given: Any) -> None:
    """Print or save sessions: as a sketch file with their shapes, symbols and labels, or for another program."""
    output.deliver(map(as_page, map(options.catalogue(given).export, names)), form, folder, ink=True)


@sessions.command()
@click.argument("names", nargs=-1, required=True)
@options.finding_the_daemon
def delete(names: tuple[str, ...], **given: Any) -> None:
    """Delete sessions and their ink, for good."""
    catalogue = options.catalogue(given)
    for name in names:
        catalogue.delete(name)
