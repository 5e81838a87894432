"""`pensrv train`."""

import os
from collections import Counter
from pathlib import Path
lazy from zipfile import is_zipfile

import click
lazy from tqdm import tqdm

from pensrv.commands import evaluate, options
from pensrv.exports.printable import printable
lazy from pensrv.commands.labelled import check_present, diagrams, labelled
lazy from pensrv_protocol.messages import is_name
lazy from pensrv_recognizer import model
lazy from pensrv_recognizer.symbols.domain import save
lazy from pensrv_recognizer.training.composers import compose
lazy from pensrv_recognizer.training.domains import recipe, reports
lazy from pensrv_recognizer.training.recipe import train as train_shapes

COMPOSED = ("circuit", "logic", "flowchart")
DIAGRAMS = 1500  # composed at an effort of 1


def _writable(context: click.Context, option: click.Parameter, path: Path) -> Path:
    """Checked now, and not after minutes of training."""
    if path.parent.name == "domains" and path.parent.parent.is_dir():  # a state folder has none at first
        path.parent.mkdir(exist_ok=True)
    if not path.parent.is_dir():
        raise click.UsageError(f"{path.parent}: no such folder")
    if not path.exists() and not os.access(path.parent, os.W_OK):
        raise click.UsageError(f"{path.parent}: the folder is not writable")
    if path.is_file() and path.stat().st_size and not is_zipfile(path):
        raise click.UsageError(f"{path}: --output replaces only a model, and this is another kind of file")
    return path


output = click.option(
    "--output", required=True, type=click.Path(dir_okay=False, writable=True, path_type=Path), callback=_writable
)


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
@output
@evaluate.seed
@evaluate.effort
def shapes(files: tuple[Path, ...], output: Path, seed: int, effort: float) -> None:
    """Learn shapes, handwriting and grouping from FILES and from generated ink."""
    model.save(train_shapes(list(labelled(files)), seed, effort), output)


@train.command()
@click.argument("files", nargs=-1, type=options.FILE)
@output
@evaluate.method
@evaluate.loose
@evaluate.skip_writer
@click.option("--compose", "kind", type=click.Choice(COMPOSED), help="Learn from generated diagrams of this kind too.")
@click.option("--composed", type=click.IntRange(1, 100_000), help=f"How many.  [default: {DIAGRAMS} times the effort]")
@click.option("--lend", multiple=True, type=options.FILE, help="Its handwriting and shapes go into those diagrams.")
@evaluate.seed
@evaluate.effort
def domain(
    files: tuple[Path, ...],
    output: Path,
    method: str,
    loose: tuple[str, ...],
    skip_writer: tuple[str, ...],
    kind: str | None,
    composed: int | None,
    lend: tuple[Path, ...],
    seed: int,
    effort: float,
) -> None:
    """Learn a domain's symbols from FILES, and report how well writers who were held out are read.

    The daemon offers the model as NAME once it is in its state folder as domains/NAME.npz.
    """
    if output.parent.name == "domains" and not (output.suffix == ".npz" and is_name(output.stem)):
        raise click.UsageError(f"{output}: a daemon offers only NAME.npz, with a NAME of 1 to 64 of A-Za-z0-9_-")
    if not files and not kind:
        raise click.UsageError("give labelled FILES, or --compose")
    if not kind:
        evaluate.refuse("goes with --compose", "lend", "composed")

    sketches, generated = diagrams(files, skip_writer), []
    if kind:
        count = composed or max(round(DIAGRAMS * effort), 20)
        drawn = compose(kind, count, list(labelled(lend)), seed)
        generated = list(tqdm(drawn, "composing", count, leave=False, disable=None))
    check_present("loose", loose, sketches + generated)
    trained = recipe.train(sketches, method, (*recipe.LOOSE, *loose), generated, seed, effort)
    save(trained.domain, output)
    examples = Counter(thing.label for sketch in sketches + generated for thing in sketch.objects)
    learned = ", ".join(f"{label} ({examples[label]:,})" for label in trained.domain.vocabulary.labels)
    click.echo(f"Wrote {printable(output)}. Its labels, and their examples: {learned}.\n")
    click.echo(reports.by_writer(trained.scores))
