"""The commands that talk to a running daemon: `pensrv watch`, `record` and `replay`."""

from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any
lazy import asyncio
lazy import secrets
lazy import signal
lazy import time

import click

from pensrv.commands import options, tablet_options
from pensrv.commands.tables import form_option
lazy from pensrv import replay as player
lazy from pensrv.catalogue import Remote
lazy from pensrv.exports import text
lazy from pensrv.exports.page import Page
lazy from pensrv.exports.printable import printable
lazy from pensrv_clients import recorder
lazy from pensrv_clients.client import Client
lazy from pensrv_clients.settings import load_settings
lazy from pensrv_drivers.files import BadFile
lazy from pensrv_drivers.recordings import Timed, create_recording
lazy from pensrv_drivers.sources import events_of, overruled, prefixed, read_sources
lazy from pensrv_protocol.errors import Refused
lazy from pensrv_protocol.messages import Configure, Example, Hello

domain_option = click.option("--domain", metavar="NAME", help="Choose this domain for the session, and show symbols.")


@click.command()
@click.argument("session", default="pen")
@form_option
@domain_option
@click.option("--ink", is_flag=True, help="Add the strokes, stored and live, to jsonl.")
@click.option("--previews", is_flag=True, help="Also show guesses before pen-up.")
@options.finding_the_daemon
def watch(session: str, form: str, domain: str | None, ink: bool, previews: bool, **given: Any) -> None:
    """Print a session's shapes and symbols as they change, until Ctrl-C. The default session is "pen"."""

    async def run() -> None:
        async with _client(session, given, ink=ink, previews=previews) as client:
            if domain is not None:
                await client.configure(domain=domain)
            async for message in client:
                click.echo(text.json_line(message) if form == "jsonl" else text.news(message), nl=False)

    _until_stopped(run())


@click.command()
@click.argument("session")
@click.argument("file", type=options.FILE)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@options.finding_the_daemon
def record(session: str, file: Path, force: bool, **given: Any) -> None:
    """Record a session to a file until Ctrl-C.

    The file holds the board as it stands, then all ink and edits, and the examples of the session's profile.
    """
    known: dict[str, list[Example]] = {}

    async def examples_of(profile: str) -> list[Example]:
        try:
            known[profile] = await asyncio.to_thread(Remote(load_settings(**given)).examples, profile)
        except (Refused, ConnectionError) as why:  # the ink is still worth recording
            if isinstance(why, Refused) and why.code == "not_found":
                known[profile] = []
            else:
                click.echo(printable(f"Recording without the latest of profile {profile}: {why}"), err=True)
        return known.get(profile, [])

    async def run() -> None:
        async with _client(session, given, ink=True) as client:
            with create_recording(file, force) as write:
                click.echo(f"Recording session {session}. Ctrl-C stops.", err=True)
                began = time.monotonic()
                async for event in recorder.record(client, examples_of):
                    write(Timed(round((time.monotonic() - began) * 1000, 1), event))

    _until_stopped(run())


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--session", help="Draw into this session, with prefixed stroke ids.  [default: a new session]")
@click.option("--prefix", help="The prefix in a named session.  [default: a random one]")
@click.option("--speed", type=click.FloatRange(0.001, 1e6), default=1.0, help="Times the real pace.  [default: 1]")
@click.option("--fast", is_flag=True, help="Flat out, with no pauses.")
@form_option
@domain_option
@tablet_options.overriding
@options.finding_the_daemon
def replay(
    file: Path,
    session: str | None,
    prefix: str | None,
    speed: float,
    fast: bool,
    form: str,
    domain: str | None,
    **given: Any,
) -> None:
    """Play a recording, or any file that `recognize` reads, into the daemon.

    It prints the shapes and symbols at the end. Each sketch of a file gets a new session, unless --session names one.
    """
    if prefix is not None and session is None:
        raise click.UsageError("--prefix goes with --session")
    overrides = tablet_options.take_overrides(given)
    stem = f"{secrets.token_hex(4)}-" if prefix is None else prefix

    async def run() -> None:
        for number, source in enumerate(read_sources(file, overrides)):
            name, events = session or f"replay-{secrets.token_hex(4)}", events_of(source)
            if session:
                events = prefixed(events, f"{stem}{number}-" if number else stem)
            async with _client(name, given) as client:
                if domain is not None:
                    await client.request(chosen := Configure(domain=domain))
                    events = overruled(events, chosen)
                click.echo(f"Replaying into session {name}", err=True)
                try:
                    reading = await player.replay(client, events, None if fast else speed)
                except Refused as why:
                    raise BadFile(file, f"the daemon refused it: {why}") from None
            pages = [Page(source.id, [], reading)]
            click.echo("".join(text.jsonl(pages, ink=False) if form == "jsonl" else text.table(pages)), nl=False)

    asyncio.run(run())


def _client(session: str, given: dict[str, Any], ink: bool = False, previews: bool = False) -> Client:
    return Client(load_settings(**given), session, Hello(ink=ink, previews=previews))


def _until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """Ctrl-C and SIGTERM are the ordinary way for these commands to end."""
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start with it ignored
    with suppress(KeyboardInterrupt):
        asyncio.run(work)
