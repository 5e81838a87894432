"""`pensrv teach` and `pensrv profiles`."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import click

from pensrv.commands import options
from pensrv.commands.tables import form_option, print_jsonl, print_table, when
lazy from pensrv.exports.printable import printable
lazy from pensrv.profiles.files import as_sketch, read_examples
lazy from pensrv_protocol.errors import Refused
lazy from pensrv_protocol.messages import check_name


@click.command()
@click.argument("profile")
@click.argument("arguments", metavar="[LABEL] FILE...", nargs=-1, required=True)
@click.option("--by", type=click.Choice(["label", "source_label"]), help="Take the files' own labels, and no LABEL.")
@click.option("--labels", metavar="A,B", help="Take only the examples with these labels.")
@click.option("--most", type=click.IntRange(1), metavar="N", help="Take only the first N examples of each label.")
@options.finding_the_daemon
def teach(
    profile: str, arguments: tuple[str, ...], by: str | None, labels: str | None, most: int | None, **given: Any
) -> None:
    """Add examples to a profile, with or without a running daemon.

    Each sketch of the files is one example of LABEL. With --by, each labelled object in them is one.
    """
    check_name(profile, "a profile")
    label, files = (None, arguments) if by else (arguments[0], arguments[1:])
    if not files:
        raise click.UsageError("give a LABEL and then files, or --by label and files")
    wanted = None if labels is None else {each.strip() for each in labels.split(",")}
    counts, places, examples = Counter[str](), [], []
    for file in files:
        for place, example in read_examples(Path(file), label, by_source=by == "source_label"):
            if (wanted is None or example.label in wanted) and counts[example.label] != most:
                counts[example.label] += 1
                places.append(place)
                examples.append(example)
    if absent := sorted((wanted or set()) - counts.keys()):
        raise click.ClickException(printable(f"the files have no example of {absent[0]!r}"))
    try:
        ids = options.catalogue(given, create=True).teach(profile, examples)
    except Refused as why:
        raise Refused(why.code, re.sub(r"^example (\d+)", lambda at: places[int(at[1])], str(why))) from None
    click.echo(f"Taught {profile} {_count(len(set(ids)), 'example')} of {_count(len(counts), 'label')}", err=True)


@click.group(invoke_without_command=True)
@options.finding_the_daemon
@click.pass_context
def profiles(context: click.Context, /, **given: Any) -> None:
    """List, show, export and delete taught profiles.

    It asks the daemon if one is running, and otherwise opens the state folder. With no command, it lists.
    """
    context.obj = given
    if not context.invoked_subcommand:
        context.invoke(list_profiles)


@profiles.command("list")
@form_option
@options.finding_the_daemon
def list_profiles(form: str, **given: Any) -> None:
    """Show each profile's size and last change."""
    listed = options.catalogue(given).profiles()
    if form == "jsonl":
        return print_jsonl(listed)
    print_table(("profile", "examples", "changed"), [(each.name, each.examples, when(each.changed)) for each in listed])


@profiles.command()
@click.argument("name")
@form_option
@options.finding_the_daemon
def show(name: str, form: str, **given: Any) -> None:
    """List a profile's examples. The jsonl has their ink too."""
    examples = sorted(options.catalogue(given).examples(name), key=lambda example: example.label)
    if form == "jsonl":
        return print_jsonl(examples)
    rows = [(each.id, each.label, len(each.strokes), "corrected" if each.corrected else "taught") for each in examples]
    print_table(("example", "label", "strokes", "source"), rows)


@profiles.command()
@click.argument("name")
@options.finding_the_daemon
def export(name: str, **given: Any) -> None:
    """Print a profile as a labelled sketch file, which `pensrv teach --by label` reads back."""
    print_jsonl(map(as_sketch, options.catalogue(given).examples(name)))


@profiles.command()
@click.argument("name")
@click.option("--label", help="Delete only the examples of this label.")
@click.option("--example", metavar="ID", help="Delete only this example.")
@options.finding_the_daemon
def delete(name: str, label: str | None, example: str | None, **given: Any) -> None:
    """Delete a profile, or some of its examples, for good."""
    if label is not None and example is not None:
        raise click.UsageError("give --label or --example, and not both")
    options.catalogue(given).forget(name, example, label)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
