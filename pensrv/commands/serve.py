"""`pensrv serve`."""

import logging
import os
import signal
import sys
from typing import Any
lazy import asyncio
lazy import ipaddress
lazy import socket
lazy from contextlib import closing, nullcontext

import click

from pensrv.commands import options, tablet_options
from pensrv.commands.sharing import FIRST_BOARD
lazy from pensrv.cluster.feeds import Feeds
lazy from pensrv.cluster.node import Node
lazy from pensrv.journal.base import Journal
lazy from pensrv.journal.sqlite import SqliteJournal
lazy from pensrv.mqtt.bridge import Bridge
lazy from pensrv.server.access import Access, keep_token
lazy from pensrv.server.daemon import Server, Service, allow_many_connections, bind, keep_collections_short, make_hub
lazy from pensrv.server.private import leave_address
lazy from pensrv.server.tls import Tls, announce, load_tls
lazy from pensrv.server.tokens import Tokens
lazy from pensrv.studies.app import study_routes
lazy from pensrv.systemd import manager
lazy from pensrv.tablets.service import Tablets
lazy from pensrv_clients.settings import SYSTEM_FOLDER, TOKEN_FILE, Settings, load_settings

log = logging.getLogger(__name__)


@click.command()
@options.config
@options.host
@options.port
@options.state_dir
@options.model
@tablet_options.reading
@click.option("--studies", is_flag=True, default=None, help="Also serve studies, which collect ink, at /studies.")
@click.option("--allow-host", multiple=True, metavar="NAME", help="A name that clients may reach the daemon by.")
@click.option("--allow-origin", multiple=True, metavar="URL", help="A web origin whose pages may connect.")
@click.option("--tls-cert", metavar="FILE", help="Serve https and wss with this PEM certificate, and its chain.")
@click.option("--tls-key", metavar="FILE", help="Its key, if that is a file of its own.")
@click.option("--mqtt", metavar="URL", help="A broker to use too, as mqtt://USER@HOST:PORT or mqtts://...")
@click.option("--mqtt-ca", metavar="FILE", help="Trust these certificates for mqtts, in place of the system's.")
@click.option("--mqtt-cert", metavar="FILE", help="A certificate to show the broker.")
@click.option("--mqtt-key", metavar="FILE", help="Its key, if that is a file of its own.")
@click.option("--mqtt-format", type=click.Choice(["json", "msgpack"]), help="What to publish.  [default: json]")
@click.option("--nats", multiple=True, metavar="URL", help="Join a cluster, whose journal is on these NATS servers.")
@click.option("--front", metavar="URL", help="The cluster's HAProxy, through which MQTT feeds are passed on.")
def serve(**given: Any) -> None:
    """Run the daemon.

    Each option can also come from a PENSRV_* variable or the TOML file. The token is PENSRV_TOKEN, or else one that
    is made at the first start and kept in the state folder. The broker's password is PENSRV_MQTT_PASSWORD, and the
    secret of NATS is PENSRV_NATS_TOKEN.
    """
    settings = manager.with_credentials(load_settings(**given))
    tls = load_tls(settings)
    sockets = manager.passed_sockets()
    hosts = [name.lower() for name in (settings.host, *settings.allow_host)]
    origins = [_origin(url) for url in settings.allow_origin]
    services: list[Service] = [Tablets(settings).run, manager.report]
    bridge = Bridge(settings) if settings.mqtt else None
    node, folder = Node(settings) if settings.nats else None, settings.state_folder
    if node:
        journal: Journal = node.journal
        access = Access(node.token, node.tokens, hosts, origins)
    else:
        journal = click.get_current_context().with_resource(closing(SqliteJournal(folder)))  # also the folder's lock
        access = Access(settings.token or keep_token(folder), Tokens(folder), hosts, origins)
    try:
        sockets = sockets or [bind(settings.host, settings.port)]
    except OSError as error:
        raise click.ClickException(f"cannot listen on {settings.host} port {settings.port}: {error.strerror}") from None
    # uvicorn stops cleanly on these signals, then raises them again for whatever handler it found.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
    new_board = options.board_maker(settings.model_file)
    hub = make_hub(new_board, journal, settings.model_file, folder)
    routes = study_routes(journal, access) if settings.studies else []
    if node:
        routes += node.routes
        services.append(node.run)
    if bridge and node:
        routes += (feeds := Feeds(settings, access, hub, bridge)).routes
        services.append(feeds.run)
    elif bridge:
        services.append(bridge.run)
    server = Server(access, new_board, hub, services, tls.context if tls else None, routes)
    allow_many_connections()
    keep_collections_short()

    async def run() -> None:
        async with node.joined(hub) if node else nullcontext():
            _open_doors(settings, sockets, server.config.backlog, access.token, tls)
            await server.serve(sockets)

    asyncio.run(run(), loop_factory=server.config.get_loop_factory())


def _open_doors(settings: Settings, sockets: list[socket.socket], backlog: int, token: str, tls: Tls | None) -> None:
    """Listen, and tell clients and the user where."""
    folder, ports = settings.state_folder, [sock.getsockname()[1] for sock in sockets]
    manager.share_token(token, ports)
    if not settings.nats:  # a cluster is entered through its balancer
        announce(tls, folder, ports)
    if os.environ.get("RUNTIME_DIRECTORY") == str(SYSTEM_FOLDER):
        announce(tls, SYSTEM_FOLDER, ports)
    for sock in sockets:
        sock.listen(backlog)
    host, port = sockets[0].getsockname()[:2]
    if not tls and not ipaddress.ip_address(host).is_loopback:
        log.warning("Other machines can connect, and tokens and ink travel unencrypted; see --tls-cert")
    name = settings.host if tls else host  # a certificate is made out to the name, and not to its address
    here = Settings(host=name, port=port, state_dir=str(folder))
    if not settings.nats:
        leave_address(folder, name, port)
        show_link(here.board_link(FIRST_BOARD, token))
    source = "the one that you set" if settings.token else f"in {folder / TOKEN_FILE}"
    log.info("pensrv is ready at %s/v1/sessions/NAME. The token is %s", here.daemon_url, source)


def show_link(link: str) -> None:
    """The link holds the token, so only a terminal gets it. A file or a pipe may be a log."""
    for stream in (sys.stdout, sys.stderr):
        if stream and stream.isatty():
            click.echo(f"\nOpen the whiteboard: {link}\n", stream)
            return
    log.info("The whiteboard is at %s, and `pensrv link` prints the link that opens it", link.partition("#")[0])


def _origin(url: str) -> str:
    origin = url.lower().removesuffix("/")
    scheme, _, place = origin.partition("://")
    if not scheme or not place or "/" in place or "*" in place:
        raise click.ClickException(f"{url!r} is not an origin like https://example.org or http://localhost:3000")
    return origin
