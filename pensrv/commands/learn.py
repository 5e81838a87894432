"""`pensrv train`."""

import os
from pathlib import Path

import click

from pensrv.commands import evaluate, options

COMPOSED = ("circuit", "logic", "flowchart")
DIAGRAMS = 1500  # composed at an effort of 1


def _writable(context: click.Context, option: click.Parameter, path: Path) -> Path:
    """Checked now, and not after minutes of training."""
    if not path.parent.is_dir():
        raise click.UsageError(f"{path.parent}: no such folder")
    if not path.exists() and not os.access(path.parent, os.W_OK):
        raise click.UsageError(f"{path.parent}: the folder is not writable")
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
    from pensrv.commands.labelled import labelled
    from pensrv_recognizer.model import save
    from pensrv_recognizer.training import recipe

    save(recipe.train(list(labelled(files)), seed, effort), output)


@train.command()
@click.argument("files", nargs=-1, type=options.FILE)
@output
@evaluate.method
@evaluate.loose
@evaluate.without
@click.option("--compose", type=click.Choice(COMPOSED), help="Learn from generated diagrams of this kind too.")
@click.option("--lend", multiple=True, type=options.FILE, help="Its handwriting and shapes go into those diagrams.")
@evaluate.seed
@evaluate.effort
def domain(
    files: tuple[Path, ...],
    output: Path,
    method: str,
    loose: tuple[str, ...],
    without: tuple[str, ...],
    compose: str | None,
    lend: tuple[Path, ...],
    seed: int,
    effort: float,
) -> None:
    """Learn a domain's symbols from FILES, and report how well writers who were held out are read.

    The daemon offers the model as NAME once it is in its state folder as domains/NAME.npz.
    """
    if not files and not compose:
        raise click.UsageError("give labelled FILES, or --compose")
    if lend and not compose:
        raise click.UsageError("--lend goes with --compose")

    from tqdm import tqdm

    from pensrv.commands.labelled import diagrams, labelled
    from pensrv.exports.printable import printable
    from pensrv_recognizer.symbols.domain import save
    from pensrv_recognizer.training import composers
    from pensrv_recognizer.training.domains import recipe, reports

    sketches, composed = diagrams(files, without), []
    if compose:
        count = max(round(DIAGRAMS * effort), 20)
        drawn = composers.compose(compose, count, list(labelled(lend)), seed)
        composed = list(tqdm(drawn, "composing", count, leave=False, disable=None))
    labels = {thing.label for sketch in sketches + composed for thing in sketch.objects}
    for label in sorted(set(loose) - labels):
        raise click.UsageError(f"--loose {label}: no object has this label")
    trained = recipe.train(sketches, method, (*recipe.LOOSE, *loose), composed, seed, effort)
    save(trained.domain, output)
    click.echo(f"Wrote {printable(output)}, with the labels {', '.join(trained.domain.vocabulary.labels)}.\n")
    click.echo(reports.by_writer(trained.scores))
