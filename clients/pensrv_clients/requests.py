"""The strokes and edits that the daemon has not saved, kept so that they can be sent again."""

from collections import deque
from dataclasses import dataclass, field
from itertools import count

from msgspec.structs import replace

from pensrv_protocol.codec import MSGPACK
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import MAX_CLIENT_BYTES, EditMessage, Error, Ink, Ref, Snapshot, Update


@dataclass
class Request:
    frames: list[bytes] = field(default_factory=list)
    inks: list[Ink] = field(default_factory=list)
    points: int = 0
    place: int = 0  # among the pen-ups and edits
    answer: Update | Refused | None = None


class Requests:
    def __init__(self) -> None:
        self.open: dict[Ref, Request] = {}  # strokes before their pen-up
        self.waiting: dict[Ref, Request] = {}  # in the order of their pen-ups and edits
        self.unsaved: deque[tuple[Update, Ref, Request]] = deque()  # in the order of their answers
        self._places = count()

    def __len__(self) -> int:
        """How many pen-ups and edits are not yet safe."""
        return len(self.waiting) + len(self.unsaved)

    def add(self, ref: Ref, message: Ink | EditMessage) -> tuple[Request, bytes]:
        """Returns the frame to send. Raises `Refused` if the message, or an earlier part of its stroke, is bad."""
        request = self.open.get(ref) or Request()
        complete = not isinstance(message, Ink) or message.end
        try:
            if isinstance(request.answer, Refused):
                raise request.answer
            frame = self._append(request, message)
        except Refused as why:
            request.answer = why  # so that the rest of the stroke is not taken for all of it
            raise
        finally:
            if complete:
                self.open.pop(ref, None)
            else:
                self.open[ref] = request
        if complete:
            self.waiting[ref], request.place = request, next(self._places)
        return request, frame

    def frames(self) -> list[bytes]:
        requests = (*self.waiting.values(), *(request for request in self.open.values() if not request.answer))
        return [frame for request in requests for frame in request.frames]

    def answer(self, ref: Ref, message: Update | Snapshot | Error) -> None:
        request = self.waiting.pop(ref, None)
        if isinstance(message, Error):
            if request := request or self.open.get(ref):
                request.answer = Refused(message.code, message.message)
        elif request:
            update = message if isinstance(message, Update) else Update(message.epoch, message.rev, [], [], [], [], ref)
            request.answer = update
            self.unsaved.append((update, ref, request))

    def settle(self, epoch: str, saved: int) -> None:
        """Forget what is safe. What was answered in another epoch may be lost, so it waits for an answer again."""
        if self.unsaved and self.unsaved[0][0].epoch != epoch:
            # Answers need not come in order: a new connection also hears those to what the last one had sent.
            again = {ref: request for _, ref, request in self.unsaved} | self.waiting
            self.waiting = dict(sorted(again.items(), key=lambda item: item[1].place))
            self.unsaved.clear()
        while self.unsaved and self.unsaved[0][0].rev <= saved:
            self.unsaved.popleft()

    @staticmethod
    def _append(request: Request, message: Ink | EditMessage) -> bytes:
        if isinstance(message, Ink) and message.at is None:
            message = replace(message, at=request.points)
        frame = MSGPACK.encode(message)
        if len(frame) > MAX_CLIENT_BYTES:
            raise Refused("too_large", f"a message may take up to {MAX_CLIENT_BYTES:,} bytes")
        # Check it here: the daemon's error about a malformed id could not name the request.
        if isinstance(checked := MSGPACK.decode_client(frame), Ink):
            request.points = max(request.points if checked.at else 0, (checked.at or 0) + len(checked.x))
            request.inks.append(checked)
        request.frames.append(frame)
        return frame
