"""`pensrv recognize`."""

import sys
from pathlib import Path
from threading import RLock
from typing import Any

import click
lazy from tqdm import tqdm

from pensrv.commands import options, output, tablet_options
lazy from pensrv.domains import Domains, by_name_or_path
lazy from pensrv.offline import Choices, Reader
lazy from pensrv.parallel import read_files
lazy from pensrv.profiles.loading import load_profile
lazy from pensrv_clients.settings import load_settings
lazy from pensrv_protocol.results import check_labels


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE)
@output.choosing("table")
@click.option("--domain", metavar="NAME_OR_MODEL", help="Also read symbols, such as a circuit's; see `pensrv domains`.")
@click.option("--profile", metavar="NAME_OR_FILE", help="Read with a taught profile, or a labelled file's examples.")
@click.option("--labels", metavar="A,B", help="Allow only these labels, and unknown.")
@click.option("--no-tidy", is_flag=True, help="Keep each shape as it was fitted, and not levelled or aligned.")
@click.option("--ink", is_flag=True, help="Add the strokes as read to each line of jsonl.")
@options.model
@tablet_options.overriding
@options.finding_the_daemon
def recognize(
    files: tuple[Path, ...],
    form: str,
    folder: Path | None,
    domain: str | None,
    profile: str | None,
    labels: str | None,
    no_tidy: bool,
    ink: bool,
    model: Path | None,
    **given: Any,
) -> None:
    """Read the shapes and symbols in files of ink, and print or convert them.

    A file is InkML, Xournal++, Excalidraw, Quick, Draw!, a recording, a tablet capture, or a sketch file (.jsonl
    or .jsonl.gz), which has one sketch a line. A capture is from evemu-record, evtest or
    libinput record, or is raw input events. - is standard input.

    On Linux, files with many sketches are read on all cores.
    """
    overrides = tablet_options.take_overrides(given)
    settings, book = load_settings(**given), None
    chosen = {} if domain is None else dict([by_name_or_path(domain, settings.state_folder)])
    if profile is not None:
        book = load_profile(profile, settings)
    allowed = None if labels is None else [label.strip() for label in labels.split(",")]
    check_labels(allowed or (), book.profile.labels if book else ())
    choices = Choices(allowed, not no_tidy, next(iter(chosen), None), book, Domains(settings.state_folder, chosen))
    pages = read_files(files, Reader(options.board_maker(model), choices, overrides))
    tqdm.set_lock(RLock())  # its own would start a process to look after it
    # Rows that scroll past on a terminal are their own progress, and a bar would garble them.
    with tqdm(pages, unit=" sketches", delay=2, leave=False, disable=sys.stdout.isatty() or None) as counted:
        output.deliver(counted, form, folder, ink)
