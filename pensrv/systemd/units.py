"""The shipped units and rules, and where each belongs."""

import sys
from pathlib import Path

import platformdirs

TEMPLATE_START = "ExecStart=pensrv serve"
HIDDEN = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")  # by the system unit's ProtectHome and PrivateTmp


def shipped() -> Path:
    """A wheel has them beside the package. A checkout has them in `systemd/`."""
    root = Path(__file__).parents[2]
    return root / "pensrv_units" if (root / "pensrv_units").is_dir() else root / "systemd"


def files(what: str) -> dict[Path, str]:
    """The text for each path. Units start this very Python, wherever it is installed."""
    places = {"70-pensrv.rules": Path("/etc/udev/rules.d/70-pensrv.rules")}
    if what in ("system", "cluster"):
        places["pensrv.sysusers"] = Path("/etc/sysusers.d/pensrv.conf")
    if what == "cluster":
        places["cluster/pensrv@.service"] = Path("/etc/systemd/system/pensrv@.service")
        places["cluster/haproxy.cfg"] = Path("/etc/pensrv/haproxy.cfg")
    elif what == "system":
        places |= {name: Path("/etc/systemd/system", name) for name in ("pensrv.service", "pensrv.socket")}
    elif what == "user":
        folder = platformdirs.user_config_path() / "systemd" / "user"
        places = {name: folder / Path(name).name for name in ("user/pensrv.service", "pensrv.socket")}
    python = sys.executable.replace("%", "%%")
    if set(python) & set("\"'\\\n"):
        raise ValueError(f"systemd cannot start {sys.executable!r}; install pensrv under a plainer path")
    start = f'ExecStart="{python}" -P -m pensrv serve'
    return {path: (shipped() / name).read_text("utf-8").replace(TEMPLATE_START, start) for name, path in places.items()}


def check_reachable() -> None:
    """Raises `ValueError` if the system unit could not see this installation. systemd would say only "203/EXEC"."""
    for path in (Path(sys.prefix), Path(sys.executable), Path(__file__).parents[1]):
        if any(path.resolve().is_relative_to(folder) for folder in HIDDEN):
            raise ValueError(
                f"the system unit cannot reach {path.resolve()}; install pensrv with the system's Python "
                "in a folder such as /opt/pensrv, or use `pensrv install user`"
            )
