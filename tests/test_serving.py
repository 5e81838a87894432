"""The whiteboard's files, the link that opens them, and TLS."""

import os
import ssl
import subprocess

import httpx
import pytest
from kit import Wire, line, program, run
from websockets.exceptions import ConnectionClosed

import pensrv
from pensrv.server.page import FOLDER


def test_every_file_is_served_without_a_token_and_revalidated(pensrv_daemon):
    files = {f"/web/{path.relative_to(FOLDER).as_posix()}": path for path in FOLDER.rglob("*") if path.is_file()}
    with httpx.Client(base_url="http" + pensrv_daemon.url[2:], trust_env=False) as http:
        for url, path in (files | {"/": FOLDER / "index.html"}).items():
            answer = http.get(url)
            assert answer.content == path.read_bytes()
            assert "default-src 'self'" in answer.headers["content-security-policy"]
            assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
            assert answer.headers["x-content-type-options"] == "nosniff"
            assert answer.headers["referrer-policy"] == "no-referrer"
            assert answer.headers["cache-control"] == "no-cache"
            assert http.get(url, headers={"If-None-Match": answer.headers["etag"]}).status_code == 304
        assert http.get("/web/pensrv.js").headers["content-type"].startswith("text/javascript")
        for url in ("/web/missing.js", "/web/", "/web/%2e%2e/settings.py"):
            assert http.get(url).json()["code"] == "not_found"


def test_only_allowed_origins_may_use_the_client_and_the_api(serve):
    app = "http://localhost:3000"
    served = serve("--allow-origin", app)
    with httpx.Client(base_url="http" + served.url[2:], headers={"Origin": app}, trust_env=False) as http:
        assert http.get("/web/pensrv.js").headers["access-control-allow-origin"] == app
        for method in ("GET", "POST", "DELETE"):
            asked = {"Access-Control-Request-Method": method, "Access-Control-Request-Headers": "authorization"}
            assert http.options("/v1/sessions/s/tokens", headers=asked).status_code == 200
        assert http.get("/web/pensrv.js", headers={"Origin": "http://localhost:3001"}).status_code == 403


def test_a_terminal_gets_the_link(serve, monkeypatch):
    monkeypatch.setenv("PENSRV_TOKEN", "a&b c")
    screen, terminal = os.openpty()
    served = serve(stdout=terminal)
    os.close(terminal)
    with open(screen) as lines:
        shown = next(filter(str.strip, lines))
    assert shown.split()[-1] == f"http://127.0.0.1:{served.port}/#board=whiteboard&token=a%26b%20c"


def test_a_log_gets_no_token_but_is_told_of_the_command(serve, tmp_path):
    assert "found no token" in run("link").stderr
    served = serve(stdout=subprocess.PIPE)
    token = (tmp_path / "state/token").read_text()
    link = run("link", "plans", "--port", served.port).stdout
    assert link == f"http://127.0.0.1:{served.port}/#board=plans&token={token}\n"
    served.process.terminate()
    log = served.log + served.process.stderr.read() + served.process.stdout.read()
    assert "`pensrv link`" in log
    assert token not in log


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """A folder with an authority, the certificate that it made out to `board.test`, and their keys."""
    folder = tmp_path_factory.mktemp("pem")
    new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for command in (
        f"{new} -subj /CN=authority -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        f"{new} -subj /CN=board -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=DNS:board.test -addext basicConstraints=CA:FALSE",
        "pkey -in key.pem -aes128 -passout pass:secret -out locked.pem",
    ):
        subprocess.run([program("openssl"), *command.split()], cwd=folder, check=True, capture_output=True)
    return folder


async def test_tls_serves_a_tablet_and_local_clients_find_it(serve, pem, tmp_path, monkeypatch):
    served = serve("--tls-cert", pem / "cert.pem", "--tls-key", pem / "key.pem")
    monkeypatch.setenv("PENSRV_PORT", str(served.port))
    async with pensrv.connect("s") as client:
        assert (await client.draw(**line())).rev == 1
    page, token = run("token", "s", "--link").stdout.strip().split("&token=")
    assert page == f"https://127.0.0.1:{served.port}/#board=s"

    trust = ssl.create_default_context(cafile=pem / "ca.pem")
    tablet = Wire(f"{served.url}/v1/sessions/s", ssl=trust, server_hostname="board.test")
    assert tablet.ask("hello", token=token)["rev"] == 1
    run("token", "s", "--revoke", token.partition("-")[0])
    with pytest.raises(ConnectionClosed, match="1008"):
        assert tablet.recv()["code"] == "unauthorized"
        tablet.recv()

    served.process.terminate()
    assert served.process.wait() == 0
    serve()
    async with pensrv.connect("s") as client:
        assert client.mirror.rev == 1


async def test_local_clients_trust_only_the_announced_certificate(serve, pem, tmp_path, monkeypatch):
    (both := tmp_path / "both.pem").write_text((pem / "key.pem").read_text() + (pem / "cert.pem").read_text())
    served = serve("--tls-cert", both)
    monkeypatch.setenv("PENSRV_PORT", str(served.port))
    announced = tmp_path / f"state/certificate-{served.port}.pem"
    assert announced.read_text() == (pem / "cert.pem").read_text()
    other = "req -x509 -subj /CN=other -key key.pem -out"
    subprocess.run([program("openssl"), *other.split(), announced], cwd=pem, check=True)
    assert "certificate verify failed" in run("sessions").stderr
    with pytest.raises(ConnectionError, match="certificate verify failed"):
        await pensrv.connect("s").__aenter__()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--tls-key key.pem", "needs --tls-cert"),
        ("--tls-cert missing.pem", "missing.pem: No such file"),
        ("--tls-cert key.pem", "no PEM certificate"),
        ("--tls-cert cert.pem", "no PEM private key"),
        ("--tls-cert cert.pem --tls-key ca.key", "mismatch"),
        ("--tls-cert cert.pem --tls-key locked.pem", "passphrase"),
    ],
)
def test_bad_tls_options(pem, monkeypatch, options, cause):
    monkeypatch.chdir(pem)
    [said] = run("serve", *options.split()).stderr.splitlines()
    assert cause in said
