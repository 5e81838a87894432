"""`pensrv install`."""

import sys
from pathlib import Path
lazy import os
lazy import subprocess

import click

lazy from pensrv.systemd import units

RELOAD_UDEV = ["udevadm control --reload", "udevadm trigger --subsystem-match=input"]
RELOAD_SYSTEM = ["systemd-sysusers /etc/sysusers.d/pensrv.conf", "systemctl daemon-reload", *RELOAD_UDEV]
TAKE_EFFECT = {
    "user": ["systemctl --user daemon-reload"],
    "system": RELOAD_SYSTEM,
    "cluster": RELOAD_SYSTEM,
    "udev": RELOAD_UDEV,
}
NEXT = {
    "user": "Start it with: systemctl --user enable --now pensrv",
    "system": "Start it with: systemctl enable --now pensrv\nLet a user in with: usermod -aG pensrv USER",
    "cluster": "In /etc/pensrv, put `nats` in config.toml, and the secrets in the files token and nats-token\n"
    "Start a daemon on each port with: systemctl enable --now pensrv@8771 pensrv@8772 pensrv@8773\n"
    "Give HAProxy /etc/pensrv/haproxy.cfg",
    "udev": "Check the result with: pensrv devices",
}


@click.command()
@click.argument("what", type=click.Choice(list(TAKE_EFFECT)))
@click.option("--root", type=click.Path(path_type=Path), help="Write under this folder, and reload nothing.")
@click.option("--force", is_flag=True, help="Replace files that differ.")
def install(what: str, root: Path | None, force: bool) -> None:
    """Install the systemd units or the udev rule.

    `user` is a service of your own. `udev` lets it read tablets, and needs root. `system` is a service for the whole
    machine, with the rule, and needs root. So does `cluster`: a template unit for a cluster's daemons, and HAProxy's
    configuration. Nothing is started.
    """
    files = units.files(what)
    if root:
        files = {root / path.relative_to(path.anchor): text for path, text in files.items()}
    elif sys.platform != "linux":
        raise click.ClickException("systemd and udev are Linux's")
    elif what != "user" and os.geteuid():
        raise click.ClickException(f"this needs root: sudo {sys.executable} -m pensrv install {what}")
    elif what in ("system", "cluster"):
        units.check_reachable()
    for path, text in files.items():
        if not force and path.exists() and path.read_bytes() != text.encode():
            raise click.ClickException(f"{path} exists and differs; --force replaces it")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        click.echo(f"Wrote {path}")
    if not root:
        for command in TAKE_EFFECT[what]:
            if subprocess.run(command.split()).returncode:
                raise click.ClickException(f"the files are in place, but `{command}` failed")
        click.echo(NEXT[what])
