"""`pensrv learn`."""

from pathlib import Path
from typing import Any
lazy import tempfile

import click

from pensrv.commands import evaluate, options, profiles
from pensrv.commands.studies import named
from pensrv.commands.train import domain as train_domain
lazy from pensrv.catalogue import open_catalogue
lazy from pensrv.domains import FOLDER
lazy from pensrv.studies import corpus
lazy from pensrv_clients.settings import Settings, load_settings
lazy from pensrv_protocol.codec import JSON
lazy from pensrv_protocol.ink import Sketch
lazy from pensrv_protocol.messages import check_name

FOR_DOMAINS = ("method", "loose", "seed", "effort")
FOR_PROFILES = ("labels", "most")


@click.command()
@click.option("--study", "studies", multiple=True, metavar="ID[@REVISION]", help="Learn from this study's sketches.")
@click.option("--session", "sessions", multiple=True, metavar="NAME", help="Learn from this board's labels.")
@click.option("--writer", multiple=True, metavar="NAME", help="Of the studies, take only this person's.")
@click.option("--domain", metavar="NAME", help="Train this domain, or replace it.")
@evaluate.method
@evaluate.loose
@evaluate.seed
@evaluate.effort
@click.option("--profile", metavar="NAME", help="Add examples to this profile.")
@click.option("--labels", metavar="A,B", help="Take only the examples with these labels.")
@click.option("--most", type=click.IntRange(1), metavar="N", help="Take only the first N examples of each label.")
@options.finding_the_daemon
@click.pass_context
def learn(
    context: click.Context,
    /,
    studies: tuple[str, ...],
    sessions: tuple[str, ...],
    writer: tuple[str, ...],
    domain: str | None,
    profile: str | None,
    **given: Any,
) -> None:
    """Train a domain or a profile from studies or corrected boards, with or without a running daemon.

    A domain learns every symbol as the board shows it, so correct them all first. A profile takes only what was
    corrected or taught. The daemon offers either at once.
    """
    if not (studies or sessions) or (domain is None) == (profile is None):
        raise click.UsageError("give --study or --session, and either --domain or --profile")
    for_domain, for_profile = ({name: given.pop(name) for name in names} for names in (FOR_DOMAINS, FOR_PROFILES))
    if profile is None:
        evaluate.refuse("goes with --profile", *FOR_PROFILES)
    else:
        evaluate.refuse("goes with --domain", *FOR_DOMAINS)
        check_name(profile, "a profile")
    if not studies:
        evaluate.refuse("goes with --study", "writer")
    settings = load_settings(**given)
    output = None if domain is None else _place_of(domain, settings)

    with open_catalogue(settings) as catalogue:  # only briefly, or no daemon could start while this trains
        sources = corpus.gather(catalogue, [*map(named, studies)], sessions, writer, for_profile=not output)
    if not output and (count := corpus.drop_large(sources)):
        click.echo(f"Too many strokes or points for an example: left out {count:,}", err=True)
    with tempfile.TemporaryDirectory() as folder:
        files = tuple(
            _written(Path(folder, f"{name}.jsonl"), sketches)
            for name, sketches in sources.items()
            if any(sketch.objects for sketch in sketches)
        )
        if not files:
            raise click.ClickException("there is nothing left to learn from")
        if output:
            output.parent.mkdir(parents=True, exist_ok=True)
            context.invoke(train_domain, files=files, output=output, **for_domain)
        else:
            context.invoke(profiles.teach, profile=profile, arguments=files, by="label", **for_profile, **given)


def _place_of(domain: str, settings: Settings) -> Path:
    check_name(domain, "a domain")
    if domain == "blank":
        raise click.UsageError("--domain blank: that name is for boards with no model")
    if not settings.state_dir and (settings.url or settings.system_token()):
        raise click.UsageError(
            "a domain goes into the daemon's state folder, so give --state-dir; "
            f"if that is not the daemon's own, copy {FOLDER}/{domain}.npz over from it"
        )
    return settings.state_folder / FOLDER / f"{domain}.npz"


def _written(path: Path, sketches: list[Sketch]) -> Path:
    path.write_bytes(b"".join(JSON.encode(sketch) + b"\n" for sketch in sketches))
    return path
