"""The installed units, under a real systemd and udev. This changes the machine, so it needs DISPOSABLE_MACHINE=1."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from kit import PENSRV
from pens import SCREEN, circle, line
from rig import DISPOSABLE, Listener, Uinput, holds, until

pytestmark = pytest.mark.skipif(not DISPOSABLE, reason="it needs a disposable machine with systemd")

URL, TOKEN = "ws://127.0.0.1:8765", "a-secret-of-the-test"
A, B = line(), line(15000, 9000, 15000, 13000)
PATH = {"PATH": "/usr/sbin:/usr/bin"}


def sh(*command, check=True, user=None, **env):
    if user:
        command = ("setpriv", "--reuid", user, "--regid", user, "--init-groups", *command)
        env["HOME"] = f"/home/{user}"
    result = subprocess.run(command, capture_output=True, text=True, env=PATH | env, cwd="/")
    assert not (check and result.returncode), result.stdout + result.stderr + log()
    return result.stdout + result.stderr


def log():
    return sh("journalctl", "--no-pager", "--output=cat", "--lines=200", check=False)


def show(name):
    return sh("systemctl", "show", "--value", "--property", name, "pensrv").strip()


def use_compiled_kernels(units, cache):
    """Compiling them all would take minutes under emulation. One is left for the unit to compile and keep."""
    if compiled := os.environ.get("NUMBA_CACHE_DIR"):
        shutil.copytree(compiled, cache)
        min(Path(cache).rglob("*.nbc"), key=lambda path: path.stat().st_size).unlink()
        (units / "pensrv.service.d").mkdir(parents=True)
        processor = os.environ.get("NUMBA_CPU_NAME", "")
        (units / "pensrv.service.d" / "test.conf").write_text(f"[Service]\nEnvironment=NUMBA_CPU_NAME={processor}\n")


def test_a_pen_draws_through_the_system_unit():
    use_compiled_kernels(Path("/etc/systemd/system"), "/var/cache/pensrv")
    sh("systemctl", "start", "systemd-udevd")
    sh(*PENSRV, "install", "system")
    sh("install", "-D", "-m", "600", os.devnull, "/etc/pensrv/token")
    Path("/etc/pensrv/token").write_text(TOKEN)
    kernels = len(list(Path("/var/cache/pensrv").rglob("*.nbc")))
    sh("systemctl", "start", "pensrv.socket")
    assert show("ActiveState") == "inactive"
    sh("bash", "-c", ": < /dev/tcp/127.0.0.1/8765")
    until(lambda: show("ActiveState") != "inactive")
    sh("systemctl", "start", "pensrv")  # waits for READY=1
    pid, listener = int(show("MainPID")), Listener(URL, TOKEN)
    assert len(list(Path("/var/cache/pensrv").rglob("*.nbc"))) > kernels

    screen, pen = Uinput(SCREEN), Uinput()  # the pen is root's until udev has seen it
    until(lambda: log().count("Reading 'Test Pen'") == 1)
    pen.draw(circle(), listener)
    assert listener.next_labels() == ["circle"]
    sh("udevadm", "settle")
    assert [node for node in Path("/dev/input").glob("event*") if node.owner() == "pensrv"] == [pen.node]
    assert [":uaccess:" in sh("udevadm", "info", device.node) for device in (pen, screen)] == [True, False]

    pen.draw(A, listener, lift=False)
    os.kill(pid, signal.SIGSTOP)
    pen.overflow()
    os.kill(pid, signal.SIGCONT)
    assert listener.next_stroke() == A
    until(lambda: "faster than they were read" in log())

    pen.draw(B, listener, lift=False).unplug()
    assert listener.next_stroke() == B
    pen = Uinput()
    until(lambda: log().count("Reading 'Test Pen'") == 2)
    pen.draw(circle(4000, 12000, 1500), listener)
    assert listener.next_labels() == ["circle"]
    listener.drop()
    until(lambda: not holds(pid, pen.node))

    sh("useradd", "--user-group", "--groups", "pensrv", "member")
    sh("useradd", "--user-group", "stranger")
    assert json.loads(sh(*PENSRV, "sessions", "list", "--format", "jsonl", user="member"))["strokes"] == 4
    assert "token" in sh(*PENSRV, "sessions", user="stranger", check=False)
    assert "pensrv install udev" in sh(*PENSRV, "devices", user="stranger")

    assert show("WatchdogTimestampMonotonic") != "0"
    print(sh("systemd-analyze", "security", "--threshold=15", "pensrv").splitlines()[-1])
    sh("systemctl", "stop", "pensrv.socket", "pensrv")
    assert (show("Result"), show("NRestarts")) == ("success", "0")
    assert TOKEN not in log() and "Traceback" not in log()
    pen.unplug()
    screen.unplug()


def test_the_user_unit_serves_its_users_commands():
    sh("useradd", "--user-group", "--create-home", "--uid", "4321", "artist")
    use_compiled_kernels(Path("/home/artist/.config/systemd/user"), "/home/artist/.cache/pensrv")
    sh("chown", "-R", "artist:", "/home/artist")
    sh("systemctl", "start", "systemd-logind", "user@4321")
    as_artist = {"user": "artist", "XDG_RUNTIME_DIR": "/run/user/4321"}
    sh(*PENSRV, "install", "user", **as_artist)
    sh("systemctl", "--user", "enable", "--now", "pensrv", **as_artist)
    assert "strokes" in sh(*PENSRV, "sessions", "--url", URL, **as_artist)
    sh("systemctl", "--user", "stop", "pensrv", **as_artist)
    assert "success" in sh("systemctl", "--user", "show", "--property", "Result", "pensrv", **as_artist)
