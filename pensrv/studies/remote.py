"""The `Office` of a running daemon."""

from io import BytesIO
from typing import IO
from urllib.parse import urlencode

import msgspec

from pensrv.catalogue import Catalogue, Remote
from pensrv.studies.office import Listed, Member, Office
from pensrv_protocol.errors import Refused


class RemoteOffice:
    """Its methods block, which suits a command."""

    def __init__(self, daemon: Remote) -> None:
        self._daemon = daemon

    async def studies(self) -> list[Listed]:
        return msgspec.json.decode(self._ask("GET", "studies"), type=list[Listed])

    async def export(self, id: str, revision: str | None, form: str) -> IO[bytes]:
        return BytesIO(self._ask("GET", "export", id=id, revision=revision or "", format=form))

    async def members(self) -> list[Member]:
        return msgspec.json.decode(self._ask("GET", "accounts"), type=list[Member])

    async def invite(self, uses: int) -> str:
        return msgspec.json.decode(self._ask("POST", "invitations", msgspec.json.encode({"uses": uses})), type=str)

    async def reset(self, name: str) -> str:
        return msgspec.json.decode(self._ask("POST", "resets", name=name), type=str)

    async def remove(self, name: str) -> None:
        self._ask("DELETE", "accounts", name=name)

    def _ask(self, method: str, route: str, body: bytes | None = None, **query: str) -> bytes:
        try:
            return self._daemon.request(method, f"/studies/api/{route}?{urlencode(query)}", body)
        except Refused as why:
            if str(why).startswith("there is no route"):
                raise Refused("not_found", "the daemon serves no studies; start it with --studies") from None
            raise


def office_of(catalogue: Catalogue) -> Office | RemoteOffice:
    return RemoteOffice(catalogue) if isinstance(catalogue, Remote) else Office(catalogue.journal)
