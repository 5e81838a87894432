"""`pensrv recognize`."""

import sys
from pathlib import Path
from typing import Any

import click

from pensrv.commands import options, output, tablet_options


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE)
@output.choosing("table")
@click.option("--labels", metavar="A,B", help="Allow only these labels, and unknown.")
@click.option("--no-tidy", is_flag=True, help="Keep each shape as it was fitted, and not levelled or aligned.")
@click.option("--ink", is_flag=True, help="Add the strokes as read to each line of jsonl.")
@options.model
@tablet_options.overriding
def recognize(
    files: tuple[Path, ...],
    form: str,
    folder: Path | None,
    labels: str | None,
    no_tidy: bool,
    ink: bool,
    model: Path | None,
    **given: Any,
) -> None:
    """Read the shapes in files of ink, and print or convert them.

    A file is InkML, Xournal++, Excalidraw, Quick, Draw!, a recording, a tablet capture, or a sketch file (.jsonl
    or .jsonl.gz), which has one sketch a line. A capture is from evemu-record, evtest or
    libinput record, or is raw input events. - is standard input.
    """
    from tqdm import tqdm

    from pensrv.offline import read_file
    from pensrv_protocol.results import check_labels

    allowed = None if labels is None else [label.strip() for label in labels.split(",")]
    check_labels(allowed or ())
    overrides = tablet_options.take_overrides(given)
    new_board = options.board_maker(model)
    pages = (page for path in files for page in read_file(path, new_board, allowed, overrides, tidy=not no_tidy))
    # Rows that scroll past on a terminal are their own progress, and a bar would garble them.
    with tqdm(pages, unit=" sketches", delay=2, leave=False, disable=sys.stdout.isatty() or None) as counted:
        output.deliver(counted, form, folder, ink)
