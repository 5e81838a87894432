"""The `pensrv` program. Commands import what they need when they run, so that `--help` is quick."""

import logging
from typing import Any

import click

from pensrv.commands.clients import record, replay, watch
from pensrv.commands.cluster import cluster
from pensrv.commands.devices import devices
from pensrv.commands.domains import domains
from pensrv.commands.evaluate import evaluate
from pensrv.commands.install import install
from pensrv.commands.learn import learn
from pensrv.commands.profiles import profiles, teach
from pensrv.commands.recognize import recognize
from pensrv.commands.serve import serve
from pensrv.commands.sessions import sessions
from pensrv.commands.sharing import link, token
from pensrv.commands.studies import studies
from pensrv.commands.train import train
from pensrv.exports.printable import printable


class Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Bad input of any kind ends in one line, and not a traceback."""
        try:
            return super().invoke(ctx)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            raise click.UsageError(printable(error.format_message())) from None
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (ValueError, OSError) as error:
            if isinstance(error, OSError) and error.filename:
                raise click.ClickException(printable(f"{error.filename}: {error.strerror}")) from None
            raise click.ClickException(printable(str(error))) from None


@click.group(
    cls=Program,
    commands=[
        *(serve, cluster, recognize, watch, record, replay, sessions, studies),
        *(link, token, devices, install, train, evaluate, learn),
        *(domains, teach, profiles),
    ],
)
@click.version_option(package_name="pensrv")
@click.help_option("-h", "--help")
def main() -> None:
    """Streaming shape recognition for pen devices."""
    logging.basicConfig(format="%(message)s")
    for ours in ("pensrv", "pensrv_recognizer"):
        logging.getLogger(ours).setLevel(logging.INFO)
