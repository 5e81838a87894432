"""`pensrv token` and `pensrv link`."""

from typing import Any
lazy from datetime import datetime

import click

from pensrv.commands import options
lazy from pensrv.catalogue import open_catalogue
lazy from pensrv.exports.printable import printable
lazy from pensrv_clients.settings import load_settings
lazy from pensrv_protocol.messages import check_session_name

FIRST_BOARD = "whiteboard"


@click.command()
@click.argument("session")
@click.option("--listen-only", is_flag=True, help="Its holder may watch, and change nothing.")
@click.option("--link", "as_link", is_flag=True, help="Print a link to the whiteboard that carries the token.")
@click.option("--list", "listing", is_flag=True, help="Show the session's tokens, and make none.")
@click.option("--revoke", metavar="ID", help="Revoke this token, and close its connections.")
@options.finding_the_daemon
def token(session: str, listen_only: bool, as_link: bool, listing: bool, revoke: str | None, **given: Any) -> None:
    """Make, list and revoke tokens that open one session.

    A new token is printed once, and only its hash is kept.
    """
    if (listen_only or as_link) + listing + (revoke is not None) > 1:
        raise click.UsageError("--list and --revoke go with no other option about tokens")
    settings = load_settings(**given)
    with open_catalogue(settings) as catalogue:
        if revoke is not None:
            catalogue.revoke(session, revoke)
        elif listing:
            for grant in catalogue.grants(session):
                right = "listen" if grant.listen_only else "draw"
                click.echo(f"{printable(grant.id)}  {right:<6}  {datetime.fromtimestamp(grant.created):%Y-%m-%d %H:%M}")
        else:
            issued = catalogue.issue(session, listen_only)
            click.echo(settings.board_link(session, issued.token) if as_link else issued.token)


@click.command()
@click.argument("session", default=FIRST_BOARD)
@options.finding_the_daemon
def link(session: str, **given: Any) -> None:
    """Print your own link to the whiteboard.

    It carries the daemon's token, which opens every board. To share one board, use `pensrv token SESSION --link`.
    """
    check_session_name(session)
    settings = load_settings(**given)
    if not (secret := settings.client_token()):
        raise click.ClickException("found no token; start the daemon, name its state folder, or set PENSRV_TOKEN")
    click.echo(settings.board_link(session, secret))
