"""What the daemon says to systemd and takes from it, with the test in systemd's place; and the shipped files."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest
from kit import PATIENCE, Wire, program, ring, run

from pensrv.systemd import manager
from pensrv_clients import settings
from pensrv_clients.settings import load_settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")

# As systemd does it: the socket is descriptor 3, and LISTEN_PID is the process's own.
ACTIVATE = ["sh", "-c", 'exec 3<&0 0</dev/null; LISTEN_FDS=1 LISTEN_PID=$$ exec "$@"', "sh"]


def hello(url, token):
    wire = Wire(f"{url}/v1/sessions/s")
    return wire, wire.ask("hello", token=token)


@pytest.mark.parametrize("abstract", [False, True])
def test_it_reports_readiness_feeds_the_watchdog_and_stops_cleanly(serve, monkeypatch, tmp_path, abstract):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("\0" * abstract + str(tmp_path / "n"))
        manager.settimeout(PATIENCE)
        monkeypatch.setenv("NOTIFY_SOCKET", "@" * abstract + str(tmp_path / "n"))
        monkeypatch.setenv("WATCHDOG_USEC", "400000")
        served = serve()
        assert [manager.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        served.process.send_signal(signal.SIGTERM)
        while manager.recv(99) != b"STOPPING=1":
            pass
        assert served.process.wait(PATIENCE) == 0


def test_it_takes_its_socket_and_its_token_from_systemd(serve, monkeypatch, tmp_path):
    (tmp_path / "token").write_text("from-a-credential\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        served = serve(launcher=ACTIVATE, stdin=listening)
        assert served.port == listening.getsockname()[1]
    wire, _ = hello(served.url, "from-a-credential")
    assert wire.draw("a", ring())["rev"] == 1
    served.process.terminate()
    assert "from-a-credential" not in served.log + served.process.stderr.read()
    assert not (tmp_path / "state" / "token").exists()


def test_the_secret_of_nats_may_be_a_credential(monkeypatch, tmp_path):
    (tmp_path / "nats-token").write_text("hush\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert manager.with_credentials(load_settings()).nats_token == "hush"


def test_sockets_meant_for_another_process_and_a_blank_credential_are_passed_over(serve, monkeypatch, tmp_path):
    (tmp_path / "token").write_text("\n")
    for name, value in {"CREDENTIALS_DIRECTORY": tmp_path, "LISTEN_FDS": 1, "LISTEN_PID": os.getpid()}.items():
        monkeypatch.setenv(name, str(value))
    served = serve()
    assert hello(served.url, "")[1]["code"] == "unauthorized"
    assert hello(served.url, (tmp_path / "state" / "token").read_text())[1]["type"] == "snapshot"


def test_the_system_services_token_goes_only_to_its_own_port(monkeypatch, tmp_path):
    monkeypatch.setattr(settings, "SYSTEM_FOLDER", tmp_path)
    monkeypatch.delenv("PENSRV_STATE_DIR")
    settings.system_token_file(8765).write_text("system")
    assert load_settings(port=8765).client_token() == "system"
    for elsewhere in ({"port": 9}, {"url": "ws://example.org:8765"}, {"port": 8765, "state_dir": tmp_path}):
        assert load_settings(**elsewhere).system_token() is None


def installed(root, what, *options):
    result = run("install", what, "--root", root, *options)
    assert result.returncode == 0, result.stderr
    return {path.name: path for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("what", ["user", "system"])
def test_the_installed_units_are_valid_and_start_this_python(tmp_path, what):
    files = installed(tmp_path / "root", what)
    assert f'ExecStart="{sys.executable}" -P -m pensrv serve\n' in files["pensrv.service"].read_text()
    verify = [program("systemd-analyze"), "verify", files["pensrv.service"], files["pensrv.socket"]]
    result = subprocess.run(verify, capture_output=True, text=True)
    assert (result.returncode, [line for line in result.stderr.splitlines() if "pensrv" in line]) == (0, [])


def test_the_system_unit_is_hardened(tmp_path):
    unit = installed(tmp_path / "root", "system")["pensrv.service"]
    review = [program("systemd-analyze"), "security", "--offline=true", "--threshold=15", unit]
    result = subprocess.run(review, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_clusters_unit_is_valid_and_as_hardened_and_haproxy_takes_its_file(tmp_path):
    files = installed(tmp_path / "root", "cluster")
    unit, system = files["pensrv@.service"], installed(tmp_path / "other", "system")["pensrv.service"]
    assert f'ExecStart="{sys.executable}" -P -m pensrv serve --port %i\n' in unit.read_text()
    assert unit.read_text().split("CapabilityBoundingSet")[1] == system.read_text().split("CapabilityBoundingSet")[1]
    for check in (["systemd-analyze", "verify", unit], ["haproxy", "-c", "-q", "-f", files["haproxy.cfg"]]):
        result = subprocess.run([program(check[0]), *check[1:]], capture_output=True, text=True)
        assert (result.returncode, [line for line in result.stderr.splitlines() if "pensrv" in line]) == (0, [])


def test_an_edited_file_is_replaced_only_by_force(tmp_path):
    rule = installed(tmp_path / "root", "udev")["70-pensrv.rules"]
    rule.write_text("mine")
    assert "--force" in run("install", "udev", "--root", tmp_path / "root").stderr and rule.read_text() == "mine"
    assert "uaccess" in installed(tmp_path / "root", "udev", "--force")["70-pensrv.rules"].read_text()


def test_devices_lists_whatever_this_machine_has():
    result = run("devices", "--format", "jsonl")
    assert result.returncode == 0
    assert all("session" not in json.loads(row) for row in result.stdout.splitlines())  # none was asked for
