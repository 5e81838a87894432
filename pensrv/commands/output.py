"""Printing or saving pages, for the commands that end with some."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import click

from pensrv.exports.formats import MEDIA_TYPES, document, filename
lazy from pensrv.exports import sheet, text
lazy from pensrv.exports.page import Page


def choosing(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    forms = click.Choice(["table", "jsonl", "sheet", *MEDIA_TYPES])
    form = click.option("--format", "form", type=forms, default=default, show_default=True)
    where = click.Path(file_okay=False, path_type=Path)
    folder = click.option("--folder", type=where, help="Save a file for each sketch here, in place of printing.")
    return lambda command: form(folder(command))


def deliver(pages: Iterable[Page], form: str, folder: Path | None, ink: bool) -> None:
    if folder:
        _save(pages, form, folder)
        return
    for piece in _printed(iter(pages), form, ink):
        sys.stdout.buffer.write(piece.encode(errors="replace"))
        sys.stdout.buffer.flush()


def _printed(pages: Iterator[Page], form: str, ink: bool) -> Iterator[str]:
    if form not in MEDIA_TYPES:
        return {"table": text.table(pages), "jsonl": text.jsonl(pages, ink), "sheet": sheet.sheet(pages)}[form]
    first = list(islice(pages, 2))
    if len(first) == 1:
        return document(first[0], form)
    if form == "svg":
        return sheet.sheet(chain(first, pages))
    if not first:
        raise click.ClickException("there is no sketch to write")
    raise click.UsageError(f"--format {form} holds one sketch, and there are more; --folder DIR saves a file for each")


def _save(pages: Iterable[Page], form: str, folder: Path) -> None:
    """An id comes from a file, so it is not trusted as a path. The number keeps equal ids apart."""
    if form not in MEDIA_TYPES:
        raise click.UsageError(f"--folder goes with --format {'|'.join(MEDIA_TYPES)}")
    folder.mkdir(parents=True, exist_ok=True)
    for number, page in enumerate(pages, 1):
        name = re.sub(r"[^\w-]+", "-", str(page.id))[:50]
        path, pieces = folder / filename(f"{number}-{name}", form), document(page, form)
        with path.open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(pieces)
        click.echo(path)
