"""Options that several commands share."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

import click

lazy from pensrv.catalogue import Catalogue, open_catalogue
lazy from pensrv_clients.settings import load_settings
lazy from pensrv_recognizer.board import Board, warm_up

FILE = click.Path(dir_okay=False, allow_dash=True, readable=False, path_type=Path)

config = click.option("--config", type=FILE, help="A TOML file of settings.")
model = click.option("--model", type=FILE, help="A model made by `pensrv train`, in place of the shipped one.")
host = click.option("--host", help="The daemon's address.  [default: 127.0.0.1]")
port = click.option("--port", type=click.IntRange(0, 65535), help="The daemon's port.  [default: 8765]")
state_dir = click.option("--state-dir", metavar="DIR", help="Where the daemon keeps its token and its sessions.")
url = click.option("--url", help="A daemon elsewhere, such as wss://example.org. Set PENSRV_TOKEN with it.")


def finding_the_daemon(command: Callable[..., None]) -> Callable[..., None]:
    return config(host(port(url(state_dir(command)))))


def catalogue(given: dict[str, Any], create: bool = False) -> Catalogue:
    """It stays open until the command ends. A group leaves its own options in the context's `obj`."""
    context = click.get_current_context()
    chosen = (context.obj or {}) | {name: value for name, value in given.items() if value is not None}
    return context.with_resource(open_catalogue(load_settings(**chosen), create))


def board_maker(model: Path | None) -> Callable[[Collection[str] | None], Board]:
    """Warm the recognizer, and return what makes a board from its labels."""
    new_board = partial(Board, model=model)
    new_board(None)  # a bad model file fails here, and not at the first stroke
    warm_up()
    return new_board
