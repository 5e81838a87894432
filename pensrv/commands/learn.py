"""`pensrv train` and `pensrv evaluate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pensrv.commands import options

if TYPE_CHECKING:
    from pensrv_protocol.ink import Sketch


def _labelled(files: tuple[Path, ...]) -> "Iterator[Sketch]":
    from pensrv_drivers.files import BadFile
    from pensrv_drivers.formats.detect import read_ink

    for path in files:
        for number, sketch in enumerate(read_ink(path), 1):
            for stroke in (stroke for thing in sketch.objects for stroke in thing.strokes):
                if not 0 <= stroke < len(sketch.strokes):
                    raise BadFile(path, f"an object names stroke {stroke}, which is not there", f"sketch {number}")
            yield sketch


class Train(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`pensrv train FILE...` is short for `pensrv train shapes FILE...`."""
        named = not args or args[0] in (*self.commands, "--help")
        return super().parse_args(ctx, args if named else ["shapes", *args])


@click.group(cls=Train)
def train() -> None:
    """Learn a model from labelled sketch files or InkML. The default is to learn shapes."""


@train.command()
@click.argument("files", nargs=-1, type=options.FILE)
@click.option("--output", required=True, type=click.Path(dir_okay=False, writable=True, path_type=Path))
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
@click.option("--effort", type=click.FloatRange(0, 10), default=1.0, show_default=True, help="Scales the examples.")
def shapes(files: tuple[Path, ...], output: Path, seed: int, effort: float) -> None:
    """Learn shapes, handwriting and grouping from FILES and from generated ink."""
    from pensrv_recognizer.model import save
    from pensrv_recognizer.training import recipe

    if not output.parent.is_dir():
        raise click.UsageError(f"{output.parent}: no such folder")
    save(recipe.train(list(_labelled(files)), seed, effort), output)


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE)
@options.model
def evaluate(files: tuple[Path, ...], model: Path | None) -> None:
    """Score a model on labelled sketch files or InkML, with a confusion matrix."""
    from tqdm import tqdm

    from pensrv import oneshot
    from pensrv_recognizer.evaluation import Confusion

    new_board, confusion = options.board_maker(model), Confusion()
    for sketch in tqdm(_labelled(files), unit=" sketches", delay=2, leave=False, disable=None):
        confusion.add(sketch, oneshot.read(new_board(None), sketch.strokes).shapes)
    if not confusion.counts:
        raise click.ClickException("no object in these files has a shape's label, or `text`")
    click.echo(confusion.report())
