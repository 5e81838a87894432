"""The journal as one SQLite file in the state folder, used from a thread of its own."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from msgspec.structs import astuple

from pensrv.journal.base import FORMAT, Append, JournalBusy, JournalError, Overtaken, Summary, kind_of

FILE = "journal.sqlite"
APPLICATION = int.from_bytes(b"PENS")
READ_ROWS = 64  # between two pages of a long log, other sessions get to commit

# Exclusive locking is the folder's lock, which the system frees however the process ends. It also spares SQLite the
# shared-memory file, which it could not create on a full disk. Deleted ink needs no wiping beyond FAST, because the
# file shrinks over its free pages at each commit.
SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA secure_delete = FAST;
PRAGMA journal_size_limit = 8388608;
"""
SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE sessions (name TEXT PRIMARY KEY, rev INTEGER, strokes INTEGER, changed REAL, last INTEGER);
CREATE TABLE records (name TEXT, seq INTEGER, data BLOB, PRIMARY KEY (name, seq));
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class SqliteJournal:
    """Opening it waits up to `patience` seconds for another process to let go, then raises `JournalBusy`."""

    def __init__(self, folder: Path, patience: float = 1.0) -> None:
        path = folder / FILE
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)  # SQLite gives its other files the same mode
        try:
            self._db = _open(path, patience)
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise JournalBusy(f"another pensrv is using the state folder {folder}") from None
            raise JournalError(f"{path}: {error}") from None
        self._thread = ThreadPoolExecutor(1, "journal")
        self._waiting: list[tuple[Append, asyncio.Future[int]]] = []
        self._committing: asyncio.Task[None] | None = None

    async def append(self, append: Append) -> int:
        done: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._waiting.append((append, done))
        self._committing = self._committing or asyncio.create_task(self._commit_groups(), name="journal")
        return await done

    async def read(self, name: str) -> AsyncIterator[tuple[int, bytes]]:
        query, after = "SELECT seq, data FROM records WHERE name = ? AND seq > ? ORDER BY seq LIMIT ?", 0
        while rows := await self._call(self._select, query, name, after, READ_ROWS):
            for after, data in rows:
                yield after, data

    async def last(self, name: str) -> int:
        return await self._call(self._last, name)

    async def claim(self, name: str) -> None:
        """The lock on the file leaves nobody to overtake."""

    async def delete(self, name: str) -> None:
        await self._call(self._delete, name)

    async def summaries(self, kind: str = "") -> list[Summary]:
        rows = await self._call(self._select, "SELECT name, rev, strokes, changed FROM sessions ORDER BY name")
        return [Summary(*row) for row in rows if kind_of(row[0]) == kind]

    def close(self) -> None:
        self._thread.shutdown()
        self._db.close()

    async def _commit_groups(self) -> None:
        """The appends that come during one commit share the next."""
        while self._waiting:
            group, self._waiting = self._waiting, []
            try:
                results = await self._call(self._commit, [append for append, _ in group])
            except JournalError as error:
                results = [JournalError(*error.args) for _ in group]
            for (_, done), result in zip(group, results):
                if done.cancelled():
                    continue
                if isinstance(result, int):
                    done.set_result(result)
                else:
                    done.set_exception(result)
        self._committing = None

    async def _call[T](self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)
        except sqlite3.Error as error:
            raise JournalError(str(error)) from None

    def _select(self, query: str, *values: object) -> list[Any]:
        return self._db.execute(query, values).fetchall()

    def _last(self, name: str) -> int:
        [(last,)] = self._select("SELECT last FROM sessions WHERE name = ?", name) or [(0,)]
        return int(last)

    def _commit(self, appends: list[Append]) -> list[int | JournalError]:
        with self._transaction():
            return [self._append(append) for append in appends]

    def _append(self, append: Append) -> int | JournalError:
        name, last = append.summary.name, append.after + len(append.records)
        if self._last(name) != append.after:
            return Overtaken()
        if append.replace:
            self._db.execute("DELETE FROM records WHERE name = ?", [name])
        rows = ((name, seq, data) for seq, data in enumerate(append.records, append.after + 1))
        self._db.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)
        self._db.execute("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", (*astuple(append.summary), last))
        return last

    def _delete(self, name: str) -> None:
        with self._transaction():
            self._db.execute("DELETE FROM records WHERE name = ?", [name])
            self._db.execute("DELETE FROM sessions WHERE name = ?", [name])
        with suppress(sqlite3.OperationalError):  # the session is gone even if there is no room for this
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # or its ink would linger in the write-ahead log

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._db:  # commits, or rolls back
            self._db.execute("BEGIN")
            yield


def _open(path: Path, patience: float) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        [(application, version)] = db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if not db.execute("SELECT * FROM sqlite_master").fetchall():
            db.executescript(SCHEMA)
        elif application != APPLICATION:
            raise JournalError(f"{path}: this is not a pensrv journal")
        elif version > FORMAT:
            raise JournalError(f"{path}: it has format {version}, and this pensrv reads up to {FORMAT}")
        db.executescript(SETUP + "BEGIN EXCLUSIVE; COMMIT;")
    except BaseException:
        db.close()
        raise
    return db
