"""`pensrv evaluate`."""

import math
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
lazy from tqdm import tqdm

from pensrv.commands import options
lazy from pensrv import oneshot
lazy from pensrv.commands.labelled import check_present, diagrams, labelled
lazy from pensrv.domains import by_name_or_path
lazy from pensrv_clients.settings import load_settings
lazy from pensrv_protocol.ink import Sketch
lazy from pensrv_recognizer.evaluation import Confusion
lazy from pensrv_recognizer.symbols.domain import Domain
lazy from pensrv_recognizer.symbols.scoring import Score
lazy from pensrv_recognizer.training.domains import experiments, reports
lazy from pensrv_recognizer.training.domains.recipe import LOOSE, symbols_of

METHODS = ("combined", "temporal")


def _number(context: click.Context, option: click.Parameter, value: float) -> float:
    if math.isnan(value):  # which passes any range
        raise click.BadParameter("nan is not a number")
    return value


seed = click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
effort = click.option(
    "--effort", type=click.FloatRange(0, 10), default=1.0, callback=_number, show_default=True, help="Scales the work."
)
method = click.option("--method", type=click.Choice(METHODS), default=METHODS[0], show_default=True)
loose = click.option("--loose", multiple=True, metavar="LABEL", help="It has no fixed form, like wire and text.")
skip_writer = click.option("--skip-writer", multiple=True, metavar="NAME", help="Leave this writer's sketches out.")


def refuse(reason: str, *names: str) -> None:
    """An option that would do nothing is a mistake."""
    for name in names:
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} {reason}")


def _shapes(files: tuple[Path, ...], model: Path | None) -> str:
    new_board, confusion = options.board_maker(model), Confusion()
    for sketch in tqdm(labelled(files), unit=" sketches", delay=2, leave=False, disable=None):
        confusion.add(sketch, oneshot.read(new_board(None), sketch.strokes).shapes)
    if not confusion.counts:
        raise click.ClickException("no object in these files has a shape's label, or `text`; for symbols, add --domain")
    return confusion.report()


def _domain(wanted: str, sketches: list[Sketch], config: Path | None, state_dir: str | None) -> Domain:
    name, domain = by_name_or_path(wanted, load_settings(config=config, state_dir=state_dir).state_folder)
    labels = domain.vocabulary.labels
    if not any(thing.label in labels for sketch in sketches for thing in sketch.objects):
        raise click.ClickException(f"no object in these files has a label of {name} ({', '.join(labels) or 'none'})")
    return domain


def _symbols(sketches: list[Sketch], domain: Domain) -> str:
    score = Score(domain.vocabulary.loose)
    for sketch in tqdm(sketches, unit=" sketches", delay=2, leave=False, disable=None):
        score.add(sketch, symbols_of(sketch, domain))
    return reports.confusion(score)


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE)
@options.model
@click.option("--domain", metavar="NAME|MODEL", help="Score this domain's symbols, and not shapes.")
@click.option(
    "--experiment",
    type=click.Choice(["writers", "interspersing"]),
    help="Train and score a model for each writer, or measure what a wire drawn amid a part costs.",
)
@click.option("--only", multiple=True, metavar="LABEL", help="Leave out the strokes that hold other labels.")
@skip_writer
@click.option("--part", multiple=True, metavar="LABEL", help="What a wire interrupts.  [default: transistors, and all]")
@click.option("--folds", type=click.IntRange(2), help="Train only so many models.  [default: leave one out]")
@method
@loose
@seed
@effort
@options.config
@options.state_dir
def evaluate(
    files: tuple[Path, ...],
    model: Path | None,
    domain: str | None,
    experiment: str | None,
    only: tuple[str, ...],
    skip_writer: tuple[str, ...],
    part: tuple[str, ...],
    config: Path | None,
    state_dir: str | None,
    **learning: Any,
) -> None:
    """Score a model on labelled sketch files or InkML, with a confusion matrix, or run an experiment."""
    if experiment != "interspersing":
        refuse("goes with --experiment interspersing", "part")
    if experiment == "writers":
        refuse("does not go with --experiment writers, which trains its own models", "domain")
    if domain is not None or not experiment:
        refuse("goes with an --experiment that trains its own models, with no --domain", *learning)
    if domain is None and not experiment:
        refuse("goes with --domain or --experiment", "only", "skip_writer")
        return click.echo(_shapes(files, model))
    refuse("is a model of shapes; give a domain's model to --domain", "model")

    sketches = diagrams(files, skip_writer)
    for option, labels in (("only", only), ("part", part), ("loose", learning["loose"])):
        check_present(option, labels, sketches)
    sketches = experiments.limited(sketches, only) if only else sketches
    learner = experiments.Learner(loose=(*LOOSE, *learning.pop("loose")), **learning)
    given = None if domain is None else _domain(domain, sketches, config, state_dir)
    if experiment == "interspersing":
        click.echo(reports.interspersing(experiments.interspersing(sketches, given or learner, part)))
    else:
        click.echo(_symbols(sketches, given) if given else reports.writers(experiments.writers(sketches, learner)))
