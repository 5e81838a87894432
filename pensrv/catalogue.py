"""The stored sessions, tokens and profiles, for commands: through the daemon, or in the state folder when none runs."""

import asyncio
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

import msgspec

from pensrv.journal.base import Journal, JournalBusy, Summary
from pensrv.journal.sqlite import FILE, SqliteJournal
from pensrv.profiles.listing import Contents, Listed, listed
from pensrv.server.tokens import Grant, Issued, Tokens
from pensrv_clients.settings import ADDRESS_FILE, CLUSTER_FOLDER, TOKEN_FILE, BadSettings, Settings
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Error, Example, check_name, check_session_name
lazy from pensrv.profiles import acts
lazy from pensrv.profiles.store import Profiles
lazy from pensrv.server.daemon import make_hub
lazy from pensrv.sessions import shelving
lazy from pensrv.sessions.hub import Hub
lazy from pensrv_recognizer.board import Board

PATIENCE_SECONDS = 120

log = logging.getLogger(__name__)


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

    def profiles(self) -> list[Listed]:
        return msgspec.json.decode(self.request("GET", "/v1/profiles"), type=list[Listed])

    def examples(self, profile: str) -> list[Example]:
        return msgspec.json.decode(self.request("GET", _profile_path(profile)), type=Contents).examples

    def teach(self, profile: str, examples: Sequence[Example]) -> list[str]:
        """Add all of the examples or none, and return their ids."""
        answer = self.request("POST", _profile_path(profile), msgspec.json.encode({"examples": examples}))
        return msgspec.json.decode(answer, type=dict[str, list[str]])["ids"]

    def forget(self, profile: str, id: str | None = None, label: str | None = None) -> None:
        """Delete one example, those of one label, or else all."""
        rest = "" if label is None else f"?label={quote(label, safe='')}"
        if id is not None:
            check_name(id, "an example")
            rest = f"/examples/{id}"
        self.request("DELETE", _profile_path(profile) + rest)

    def answers(self) -> bool:
        with suppress(ConnectionError):
            return bool(self.request("GET", "/healthz"))
        return False

    def _ask(self, method: str, name: str | None = None, rest: str = "", body: bytes | None = None) -> bytes:
        if name is not None:
            check_session_name(name)
        return self.request(method, f"/v1/sessions/{name}{rest}" if name else "/v1/sessions", body)

    def request(self, method: str, path: str, body: bytes | None = None) -> bytes:
        """Raises `Refused` or `ConnectionError`."""
        daemon = self._settings.daemon_url
        if not daemon.startswith(("ws://", "wss://")):
            raise BadSettings(f"{daemon!r} is not a URL like ws://127.0.0.1:8765")
        url = f"http{daemon.removeprefix('ws')}{path}"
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


def _profile_path(name: str) -> str:
    check_name(name, "a profile")
    return f"/v1/profiles/{name}"


class Local:
    """It imports the recognizer only for what needs it."""

    def __init__(self, settings: Settings, journal: Journal, runner: asyncio.Runner) -> None:
        self._model = settings.model_file
        self._folder = settings.state_folder
        self.journal = journal
        self._run = runner.run

    def summaries(self) -> list[Summary]:
        return self._run(self.journal.summaries())

    def export(self, name: str) -> bytes:
        return b"".join(self._run(shelving.export(self._hub, name)))

    def delete(self, name: str) -> None:
        shared = self._run(self._tokens.revoke_all(name))
        if not shared and all(summary.name != name for summary in self.summaries()):
            raise Refused("not_found", f"there is no session {name}")
        self._run(self.journal.delete(name))

    def issue(self, name: str, listen_only: bool) -> Issued:
        return self._run(self._tokens.issue(name, listen_only))

    def grants(self, name: str) -> list[Grant]:
        return self._tokens.of(name)

    def revoke(self, name: str, id: str) -> None:
        self._run(self._tokens.revoke(name, id))

    def profiles(self) -> list[Listed]:
        return self._run(listed(self.journal))

    def examples(self, profile: str) -> list[Example]:
        return msgspec.json.decode(b"".join(self._run(acts.contents(self._profiles, profile))), type=Contents).examples

    def teach(self, profile: str, examples: Sequence[Example]) -> list[str]:
        return self._run(acts.add(self._profiles, profile, examples))

    def forget(self, profile: str, id: str | None = None, label: str | None = None) -> None:
        self._run(acts.delete(self._profiles, profile, id, label))

    @cached_property
    def _profiles(self) -> Profiles:
        return Profiles(self.journal)

    @cached_property
    def _tokens(self) -> Tokens:
        return Tokens(self._folder)

    @cached_property
    def _hub(self) -> Hub:
        return make_hub(partial(Board, model=self._model), self.journal, self._model, self._folder)


Catalogue = Remote | Local


@contextmanager
def open_catalogue(settings: Settings, create: bool = False) -> Iterator[Catalogue]:
    """With `create`, a state folder that no daemon has used yet gets its journal."""
    journal, ours = None, not (settings.url or settings.nats or settings.system_token())
    if ours and (os.access(settings.state_folder / FILE, os.W_OK) or (create and _is_unused(settings))):
        with suppress(JournalBusy):
            journal = SqliteJournal(settings.state_folder, patience=0)
    if journal:
        if (settings.state_folder / CLUSTER_FOLDER).exists():
            log.warning("Using the journal of `pensrv serve`; the cluster's is open only while `pensrv cluster` runs.")
        with closing(journal), asyncio.Runner() as runner:
            yield Local(settings, journal, runner)
    else:
        yield Remote(settings)


def _is_unused(settings: Settings) -> bool:
    """A daemon with another state folder is the one meant only if there is a token for it."""
    if any(os.path.exists(settings.state_folder / name) for name in (FILE, ADDRESS_FILE, TOKEN_FILE)):
        return False
    return not (settings.token and Remote(settings).answers())
