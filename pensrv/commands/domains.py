"""`pensrv domains`."""

from typing import Any

import click
lazy import msgspec

from pensrv.commands import options
from pensrv.commands.tables import form_option, print_jsonl, print_table
lazy from pensrv.catalogue import Remote
lazy from pensrv.domains import Domains, Offer
lazy from pensrv_clients.settings import load_settings


@click.command()
@form_option
@options.finding_the_daemon
def domains(form: str, **given: Any) -> None:
    """List the domains that a session can choose, with their labels.

    They are the shipped ones, `blank`, and each NAME.npz in the state folder's `domains`.
    """
    settings = load_settings(**given)
    if settings.url or settings.system_token():
        offers = msgspec.json.decode(Remote(settings).request("GET", "/v1/domains"), type=list[Offer])
    else:
        offers = Domains(settings.state_folder).offers()
    if form == "jsonl":
        return print_jsonl(offers)
    print_table(("domain", "labels"), [(each.name, ", ".join(each.labels) or "(any)") for each in offers])
