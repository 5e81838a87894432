"""One subscriber's bounded queue."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from pensrv.sessions.lane import Lane

MAX_BYTES = 4 * 2**20
SNAPSHOT_BYTES = 2**19  # a waiting snapshot is not encoded yet, but it keeps a whole board alive


class Outbox:
    """Frames go straight to `write`, and wait here only between `pause` and `resume` or behind a snapshot.

    When too much waits it is all dropped. Once the subscriber reads again, `overflowed` is called, and its owner
    answers with `restart` and a snapshot.
    """

    def __init__(
        self,
        write: Callable[[bytes], None],
        overflowed: Callable[[], None],
        write_all: Callable[[Sequence[bytes]], None] | None = None,  # if that is cheaper than one by one
    ) -> None:
        self._write, self._write_all = write, write_all
        self._overflowed = overflowed
        self._pages: Iterator[bytes] | None = None
        self._waiting: deque[bytes | Iterator[bytes]] = deque()
        self._bytes = 0
        self._lane = Lane()
        self._paused = self._scheduled = self._dropping = self._reported = False

    @property
    def lagging(self) -> bool:
        """Whether a frame would have to wait, so that live ink and previews are better left out."""
        return self._paused or self._scheduled or self._dropping

    def put(self, frame: bytes) -> None:
        if self.lagging:
            self._queue(frame)
        else:
            self._write(frame)

    def put_all(self, frames: Sequence[bytes]) -> None:
        if self._write_all and len(frames) > 1 and not self.lagging:
            self._write_all(frames)
        else:
            for frame in frames:
                self.put(frame)

    def put_pages(self, pages: Iterator[bytes]) -> None:
        """Pages are encoded one at a time, as the subscriber takes them. An empty one is only a step of that work."""
        self._queue(pages)
        self._schedule()

    def pause(self) -> None:
        self._paused = True

    def resume(self) -> None:
        self._paused = False
        self._schedule()

    def restart(self) -> None:
        self._dropping = self._reported = False

    def close(self) -> None:
        self._paused = self._dropping = True
        self._pages = None
        self._waiting.clear()
        self._overflowed = lambda: None  # the old one refers to our owner, in a cycle

    def _queue(self, item: bytes | Iterator[bytes]) -> None:
        if self._dropping:
            return
        self._waiting.append(item)
        self._bytes += _cost(item)
        if self._bytes > MAX_BYTES:
            self._waiting.clear()
            self._bytes, self._dropping = 0, True

    def _schedule(self) -> None:
        if not self._scheduled and not self._paused:
            self._scheduled = True
            self._lane.run(self._drain(), later=True)

    def _drain(self) -> Iterator[None]:
        while not self._paused and (self._pages or self._waiting):
            if not self._pages:
                item = self._waiting.popleft()
                self._bytes -= _cost(item)
                if isinstance(item, bytes):
                    self._write(item)
                else:
                    self._pages = item
            elif (page := next(self._pages, None)) is None:
                self._pages = None
            elif page:
                self._write(page)
            if self._pages or self._waiting:
                yield
        self._scheduled = False
        if self._dropping and not self._paused and not self._reported:
            self._reported = True
            self._overflowed()


def _cost(item: bytes | Iterator[bytes]) -> int:
    return len(item) if isinstance(item, bytes) else SNAPSHOT_BYTES
