"""`pensrv cluster`."""

import logging
import signal
import sys
import time
from typing import Any
lazy from contextlib import closing

import click

from pensrv.commands import options
from pensrv.commands.serve import show_link
from pensrv.commands.sharing import FIRST_BOARD
lazy from pensrv.cluster.loopback import Loopback
lazy from pensrv.cluster.members import HOST
lazy from pensrv.journal.sqlite import SqliteJournal
lazy from pensrv.server.access import keep_token
lazy from pensrv.server.private import leave_address
lazy from pensrv.server.tls import announce
lazy from pensrv.tablets.plan import Plan
lazy from pensrv_clients.settings import CLUSTER_FOLDER, Settings, load_settings

WATCH_SECONDS = 1

log = logging.getLogger(__name__)


@click.command()
@click.option("--daemons", type=click.IntRange(1, 64), default=3, show_default=True, help="How many to run.")
@options.config
@options.port
@options.state_dir
def cluster(daemons: int, **given: Any) -> None:
    """Run several daemons on loopback, behind HAProxy, with their journal in NATS.

    It needs the programs nats-server and haproxy. The daemons take their other settings from PENSRV_* variables and
    the TOML file. Whatever dies is started again, until Ctrl-C.
    """
    settings = load_settings(**given)
    _check(settings)
    state, folder = settings.state_folder, settings.state_folder / CLUSTER_FOLDER
    stops: list[int] = []

    def stop(number: int, _frame: object) -> None:
        stops.append(number)
        if len(stops) == 1:  # a second one must not cut the stopping short
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, stop)
    # The lock of the folder's own journal keeps out a second cluster, and sends the commands to this one.
    with closing(SqliteJournal(state)), Loopback(folder) as running:
        token = settings.token or keep_token(state)
        env = {"PENSRV_TOKEN": token, "PENSRV_STATE_DIR": str(state), "PENSRV_CONFIG": str(given["config"] or "")}
        try:
            log.info("Starting 3 NATS servers, %d daemons and HAProxy. Their logs are in %s", daemons, folder)
            running.start(daemons, settings.port, {name: value for name, value in env.items() if value})
            port = running.fronts[0].port
            announce(None, state, [port])
            leave_address(state, HOST, port)
            show_link(Settings(port=port, state_dir=str(state)).board_link(FIRST_BOARD, token))
            log.info("The cluster is ready at %s/v1/sessions/NAME", running.url)
            _keep_running(running)
        except KeyboardInterrupt:
            log.info("Stopping")
    for daemon in running.daemons if running.fronts else ():
        if daemon.process.returncode not in (0, -signal.SIGTERM):
            raise click.ClickException(f"{daemon.name} did not stop cleanly: {daemon.last_words()}")


def _check(settings: Settings) -> None:
    if sys.platform != "linux":
        raise click.ClickException("this command is for Linux")
    if settings.nats:
        raise click.ClickException("this command starts NATS servers of its own; with yours, run `pensrv serve`")
    if settings.tls_cert:
        raise click.ClickException("this cluster serves only loopback, and without TLS; unset tls_cert")
    if streams := Plan(settings).streams:
        raise click.ClickException(f"device {streams[0]}: several daemons cannot share a stream")


def _keep_running(running: Loopback) -> None:
    while True:
        time.sleep(WATCH_SECONDS)
        for member in (*running.servers, *running.daemons, *running.fronts):
            if not member.running:
                log.warning("%s ended with status %s; starting it again", member.name, member.process.returncode)
                member.start()
