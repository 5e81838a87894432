"""The stored sessions and their tokens, for commands: through the daemon, or in the state folder when none runs."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from http.client import HTTPException
from typing import TYPE_CHECKING
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

import msgspec

from pensrv.journal.base import Journal, JournalBusy, Summary
from pensrv.journal.sqlite import FILE, SqliteJournal
from pensrv.server.tokens import Grant, Issued, Tokens
from pensrv_clients.settings import BadSettings, Settings
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Error, check_session_name

if TYPE_CHECKING:
    from pensrv.sessions.hub import Hub

PATIENCE_SECONDS = 120


class Remote:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opener = build_opener(
            ProxyHandler({} if settings.local else None), HTTPSHandler(context=settings.client_tls())
        )

    def summaries(self) -> list[Summary]:
        return msgspec.json.decode(self._ask("GET"), type=list[Summary])

    def export(self, name: str) -> bytes:
        return self._ask("GET", name)

    def delete(self, name: str) -> None:
        self._ask("DELETE", name)

    def issue(self, name: str, listen_only: bool) -> Issued:
        body = msgspec.json.encode({"listen_only": listen_only})
        return msgspec.json.decode(self._ask("POST", name, "/tokens", body), type=Issued)

    def grants(self, name: str) -> list[Grant]:
        return msgspec.json.decode(self._ask("GET", name, "/tokens"), type=list[Grant])

    def revoke(self, name: str, id: str) -> None:
        self._ask("DELETE", name, f"/tokens/{quote(id, safe='')}")

    def _ask(self, method: str, name: str | None = None, rest: str = "", body: bytes | None = None) -> bytes:
        daemon = self._settings.daemon_url
        if not daemon.startswith(("ws://", "wss://")):
            raise BadSettings(f"{daemon!r} is not a URL like ws://127.0.0.1:8765")
        url = f"http{daemon.removeprefix('ws')}/v1/sessions"
        if name is not None:
            check_session_name(name)
            url += f"/{name}{rest}"
        request = Request(url, body, {"Content-Type": "application/json"}, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {(self._settings.client_token() or '').strip()}")
        try:
            with self._opener.open(request, timeout=PATIENCE_SECONDS) as response:
                return bytes(response.read())
        except HTTPError as response:
            with response, suppress(msgspec.DecodeError):
                error = msgspec.json.decode(response.read(), type=Error)
                raise Refused(error.code, error.message) from None
            raise ConnectionError(f"{url} answered {response.code}") from None
        except (OSError, HTTPException) as error:
            raise ConnectionError(f"no daemon answers at {daemon}: {getattr(error, 'reason', error)}") from None


class Local:
    """It imports the recognizer only for what needs it."""

    def __init__(self, settings: Settings, journal: Journal, runner: asyncio.Runner) -> None:
        self._model = settings.model_file
        self._folder = settings.state_folder
        self._journal = journal
        self._run = runner.run

    def summaries(self) -> list[Summary]:
        return self._run(self._journal.summaries())

    def export(self, name: str) -> bytes:
        from pensrv.sessions import shelving

        return b"".join(self._run(shelving.export(self._hub, name)))

    def delete(self, name: str) -> None:
        shared = self._run(self._tokens.revoke_all(name))
        if not shared and all(summary.name != name for summary in self.summaries()):
            raise Refused("not_found", f"there is no session {name}")
        self._run(self._journal.delete(name))

    def issue(self, name: str, listen_only: bool) -> Issued:
        return self._run(self._tokens.issue(name, listen_only))

    def grants(self, name: str) -> list[Grant]:
        return self._tokens.of(name)

    def revoke(self, name: str, id: str) -> None:
        self._run(self._tokens.revoke(name, id))

    @cached_property
    def _tokens(self) -> Tokens:
        return Tokens(self._folder)

    @cached_property
    def _hub(self) -> "Hub":
        from pensrv.server.daemon import make_hub
        from pensrv_recognizer.board import Board

        return make_hub(partial(Board, model=self._model), self._journal, self._model, self._folder)


Catalogue = Remote | Local


@contextmanager
def open_catalogue(settings: Settings) -> Iterator[Catalogue]:
    journal = None
    if not settings.url and not settings.system_token() and os.access(settings.state_folder / FILE, os.W_OK):
        with suppress(JournalBusy):
            journal = SqliteJournal(settings.state_folder, patience=0)
    if journal:
        with closing(journal), asyncio.Runner() as runner:
            yield Local(settings, journal, runner)
    else:
        yield Remote(settings)
