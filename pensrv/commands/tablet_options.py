"""The options that are about tablets."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

lazy from pensrv_drivers.tablets.overrides import Overrides

Command = Callable[..., None]

OVERRIDING = [
    click.option("--size", metavar="WxH", help="A tablet's drawing area in millimetres, where it tells none."),
    click.option("--rotate", type=int, metavar="0|90|180|270", help="Turn a tablet's ink clockwise."),
    click.option("--pressure-floor", type=float, metavar="0..0.9", help="Pressure that a worn nib shows in the air."),
    click.option("--axes", metavar="XxY[xP]", help="The highest x, y and pressure, which raw events do not tell."),
]
device = click.option(
    "--device",
    multiple=True,
    metavar="auto|none|PATH|-",
    help="Every pen tablet, none, an event node, or raw events on standard input. May be repeated.  [default: auto]",
)
READING = [
    device,
    click.option("--always-read", is_flag=True, default=None, help="Read tablets even while nobody listens."),
    click.option("--grab", is_flag=True, default=None, help="Keep a tablet from other programs while it is read."),
    click.option("--page-button", type=int, metavar="1|2|3", help="The pen's button that starts a new page."),
    click.option("--page-idle", type=float, metavar="SECONDS", help="Start a new page on drawing after this pause."),
]


def overriding(command: Command) -> Command:
    return reduce(lambda inner, option: option(inner), reversed(OVERRIDING), command)


def reading(command: Command) -> Command:
    return reduce(lambda inner, option: option(inner), reversed(READING), overriding(command))


def take_overrides(given: dict[str, Any]) -> Overrides:
    """Remove the options of `overriding` from those given. Raises `ValueError`."""
    return Overrides.parse(*(given.pop(name) for name in ("size", "rotate", "pressure_floor", "axes")))
