"""What the daemon's operator may do with studies and accounts: for commands, directly or through the daemon."""

from typing import IO

from msgspec import Struct

from pensrv.journal.base import Journal
from pensrv.studies import worker
from pensrv.studies.accounts import Accounts
from pensrv.studies.formats import FORMATS
from pensrv.studies.library import Library
from pensrv_protocol.errors import Refused


class Listed(Struct):
    id: str
    owner: str
    kind: str
    state: str
    visibility: str
    count: int  # of sketches, or of votes
    title: str


class Member(Struct):
    name: str
    studies: int
    created: float


class Office:
    def __init__(self, journal: Journal) -> None:
        self.library = Library(journal)
        self.accounts = Accounts(journal)

    async def studies(self) -> list[Listed]:
        counts = await self.library.counts()
        return [
            Listed(
                study.id,
                study.owner,
                "verification" if study.source else "collection",
                "closed" if study.closed else "open",
                "public" if study.public else "private",
                counts.get(study.id, 0),
                study.design.title,
            )
            for study in await self.library.studies()
        ]

    async def export(self, id: str, revision: str | None, form: str) -> IO[bytes]:
        if form not in FORMATS:
            raise Refused("bad_message", f"there is no format {form!r:.40}; the formats are {', '.join(FORMATS)}")
        return await worker.download(self.library.snapshot(await self.library.study(id), revision), form)

    async def members(self) -> list[Member]:
        owners = [study.owner for study in await self.library.studies()]
        return [Member(name, owners.count(name), each.created) for name, each in (await self.accounts.all()).items()]

    async def invite(self, uses: int) -> str:
        return await self.accounts.invite(uses)

    async def reset(self, name: str) -> str:
        return await self.accounts.reset(name)

    async def remove(self, name: str) -> None:
        """An account, with its studies. It is locked first, so that none can appear for the name's next holder."""
        await self.accounts.reset(name)
        for study in await self.library.studies():
            if study.owner == name and not study.source:
                await self.library.delete(study.id)
        await self.accounts.remove(name)
