"""`pensrv studies`."""

import re
import shutil
import sys
from pathlib import Path
from typing import Any
lazy import asyncio

import click

from pensrv.commands import options
from pensrv.commands.tables import form_option, print_jsonl, print_table, when
from pensrv.studies.formats import FORMATS
lazy from pensrv.studies.remote import office_of
lazy from pensrv_clients.settings import load_settings


def named(study: str) -> tuple[str, str | None]:
    """A study's id and revision, from `ID[@REVISION]` or the address of one of its pages."""
    if not (found := re.fullmatch(r"(?:.*/studies/s/)?([0-9a-f]+)(?:[/#?][^@]*)?(?:@([0-9]+))?", study)):
        raise click.UsageError(f"{study!r:.80} is not a study's ID or ID@REVISION; `pensrv studies list` shows the ids")
    return found[1], found[2]


@click.group(invoke_without_command=True)
@options.finding_the_daemon
@click.pass_context
def studies(context: click.Context, /, **given: Any) -> None:
    """List and export studies, and manage their owners' accounts.

    It asks the daemon if one is running, and otherwise opens the state folder. With no command, it lists.
    """
    context.obj = given
    if not context.invoked_subcommand:
        context.invoke(list_studies)


@studies.command("list")
@form_option
@options.finding_the_daemon
def list_studies(form: str, **given: Any) -> None:
    """Show every study, with its count of sketches or votes."""
    listed = asyncio.run(office_of(options.catalogue(given)).studies())
    if form == "jsonl":
        return print_jsonl(listed)
    rows = [(each.id, each.owner, each.kind, each.state, each.visibility, each.count, each.title) for each in listed]
    print_table(("study", "owner", "kind", "state", "visibility", "count", "title"), rows)


@studies.command()
@click.argument("study", metavar="ID[@REVISION]")
@click.option("--format", "form", type=click.Choice(list(FORMATS)), default="jsonl", show_default=True)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Save it here, in place of printing.")
@options.finding_the_daemon
def export(study: str, form: str, output: Path | None, **given: Any) -> None:
    """Print a study's data: as a sketch file, a zip of InkML, or CSV of its answers, samples or votes."""
    if form == "inkml" and not output and sys.stdout.isatty():
        raise click.UsageError("InkML comes as a zip file; give --output FILE")
    id, revision = named(study)
    file = asyncio.run(office_of(options.catalogue(given)).export(id, revision, form))
    with file, click.open_file(output or "-", "wb") as out:
        shutil.copyfileobj(file, out)


@studies.command()
@form_option
@options.finding_the_daemon
def accounts(form: str, **given: Any) -> None:
    """List the accounts."""
    members = asyncio.run(office_of(options.catalogue(given)).members())
    if form == "jsonl":
        return print_jsonl(members)
    print_table(("account", "studies", "created"), [(each.name, each.studies, when(each.created)) for each in members])


@studies.command()
@click.option("--uses", type=click.IntRange(1, 1000), default=1, show_default=True, help="How many it can make.")
@options.finding_the_daemon
def invite(uses: int, **given: Any) -> None:
    """Print a link that makes an account. It lasts a week."""
    _print_link(asyncio.run(office_of(options.catalogue(given, create=True)).invite(uses)), given)


@studies.command()
@click.argument("account")
@options.finding_the_daemon
def reset(account: str, **given: Any) -> None:
    """End an account's password and logins, and print a link that sets a new password."""
    _print_link(asyncio.run(office_of(options.catalogue(given)).reset(account.lower())), given)


@studies.command()
@click.argument("account")
@click.confirmation_option(prompt="Delete this account and all its studies, for good?")
@options.finding_the_daemon
def remove(account: str, **given: Any) -> None:
    """Delete an account and all its studies, for good."""
    asyncio.run(office_of(options.catalogue(given)).remove(account.lower()))


def _print_link(code: str, given: dict[str, Any]) -> None:
    chosen = click.get_current_context().obj | {name: value for name, value in given.items() if value is not None}
    click.echo(f"http{load_settings(**chosen).daemon_url.removeprefix('ws')}/studies/signup?invitation={code}")
