"""`pensrv devices`."""

from typing import Any
lazy import json
lazy import os

import click

from pensrv.commands import options, tablet_options
lazy from pensrv.exports.printable import printable
lazy from pensrv.tablets.permissions import remedy
lazy from pensrv.tablets.plan import Plan
lazy from pensrv_clients.settings import load_settings
lazy from pensrv_drivers.tablets.sysfs import plugged_in

UNREAD = {
    "pen": "not asked for",
    "touch": "read only if named: --device {node}",
    "pad": "not read: it has only buttons",
    "keyboard": "never opened",
    "other": "not read",
}


@click.command()
@options.config
@tablet_options.device
@click.option("--format", "form", type=click.Choice(["table", "jsonl"]), default="table", show_default=True)
def devices(form: str, **given: Any) -> None:
    """List input devices, and say what a daemon would do with each.

    It opens none of them. The sessions are those of a daemon that you would start now, with these settings.
    """
    plan, found = Plan(load_settings(**given)), plugged_in()
    sessions: dict[int | str, str] = dict(plan.stream_sessions().items())
    for device in plan.choose(found):
        sessions[device.number] = plan.session(device.name, device.identity, sessions.values())
    for device in found:
        session, readable = sessions.get(device.number), os.access(device.node, os.R_OK)
        advice = remedy(device) if session and not readable else None
        if form == "jsonl":
            row = {"path": str(device.node), "name": device.name, "kind": device.kind, "readable": readable}
            click.echo(json.dumps(row | {k: v for k, v in (("session", session), ("remedy", advice)) if v}))
            continue
        use = f"feeds session {session}" if session else UNREAD[device.kind].format(node=device.node)
        click.echo(f"{device.node!s:<19} {device.kind:<9} {printable(device.name)}: {use}")
        if advice:
            click.echo(f"  You cannot read it. {advice}")
    if not any(device.kind == "pen" for device in found):
        click.echo("No pen tablet is plugged in. pensrv finds tablets on Linux only.", err=True)
