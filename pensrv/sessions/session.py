"""One named board, its clients, and the revisions that they all see."""

import time
from collections import OrderedDict
from collections.abc import Callable, Iterator

from pensrv.sessions import edits
from pensrv.sessions.canvas import Canvas, Entry, Step, checksum
from pensrv.sessions.draft import Draft
from pensrv.sessions.frames import snapshot_frames, update_frame
from pensrv.sessions.history import History
from pensrv.sessions.live import LiveInk
from pensrv.sessions.peer import Peer
from pensrv_protocol.codec import Codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Cancel, ClientMessage, EditMessage, Hello, Ink, Redo, Ref, Snapshot, Undo, Update
from pensrv_recognizer.board import Board

MAX_REFS = 200_000


class Session:
    """Methods that return an iterator work in small steps. Exhaust one before calling anything else."""

    def __init__(self, board: Board, epoch: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.epoch = epoch
        self.rev = 0
        self.canvas = Canvas(board)
        self.live = LiveInk(self.canvas, clock)
        self.peers: set[Peer] = set()
        self._history = History(self.canvas)
        self._refs: OrderedDict[Ref, None] = OrderedDict()

    @property
    def blank(self) -> bool:
        """Whether it is just as a new session would be."""
        return not (self.rev or self._refs)

    def handle(self, peer: Peer, message: ClientMessage) -> Iterator[None]:
        """Act on a message, and tell everyone concerned. Raises `Refused`, for the caller to report."""
        if isinstance(message, Ink):
            return self._ink(peer, message)
        if isinstance(message, Cancel):
            self.live.cancel(peer, message.stroke)
        elif isinstance(message, Hello):
            peer.hello = message
            self.peers.add(peer)
            self.send_snapshot(peer)
        else:
            return self._edit(peer, message)
        return iter(())

    def leave(self, peer: Peer) -> None:
        self.peers.discard(peer)
        self.live.leave(peer)
        self._history.forget(peer)  # only a named client can come back for its history

    def send_snapshot(self, peer: Peer, ref: Ref | None = None) -> None:
        # Shapes and entries never change in place, so these lists stay true while the pages trickle out.
        shapes = list(self.canvas.board.shapes.values())
        entries = list(self.canvas.entries.values()) if peer.hello.ink else None
        whole = Snapshot(self.epoch, self.rev, 0, self.canvas.config, shapes, [], page=0, more=False, ref=ref)
        peer.outbox.put_pages(snapshot_frames(whole, entries, peer.codec))
        self.live.subscribe(peer)

    def _ink(self, peer: Peer, ink: Ink) -> Iterator[None]:
        try:
            if ink.at and ink.stroke not in self.live.drafts and (known := self.canvas.known(ink.stroke)):
                self._check_resend(ink.at + len(ink.x) <= known.count)  # only its tail came again
                if ink.end:
                    self._acknowledge(peer, ink.stroke)
                return
            draft, start = self.live.take(peer, ink)
            if ink.end:
                yield from self._pen_up(peer, draft, start)
            else:
                yield from self.live.relay(draft, start, end=False)
                self.live.preview(draft)
        except Refused:
            self.live.cancel(peer, ink.stroke)
            raise

    def _pen_up(self, peer: Peer, draft: Draft, start: int) -> Iterator[None]:
        stroke = draft.stroke
        if not stroke.x:
            raise Refused("bad_message", "a stroke needs at least one point")
        if known := self.canvas.known(stroke.id):
            self._check_resend(known.checksum == checksum(stroke))
            self.live.close(draft)
            self._acknowledge(peer, stroke.id)
            return
        if peer.hello.scratch and (scratched := self.canvas.board.scratched(stroke)):
            self.live.discard(draft)
            self.canvas.retire(stroke.id, self.canvas.new_entry(stroke))
            step = yield from edits.erase(self.canvas, scratched)
            yield from self._publish(peer, stroke.id, step, [*scratched, stroke.id], [])
        else:
            step = self.canvas.add(stroke)
            self.live.close(draft)
            yield from self.live.relay(draft, start, end=True)
            yield from self._publish(peer, stroke.id, step, [], [])
        self._history.record(peer.author, step)

    def _edit(self, peer: Peer, message: EditMessage) -> Iterator[None]:
        if message.ref in self._refs:
            step = Step([])
        elif isinstance(message, Undo):
            step = yield from self._history.undo(peer.author)
        elif isinstance(message, Redo):
            step = yield from self._history.redo(peer.author)
        elif step := (yield from edits.perform(self.canvas, message)):
            self._history.record(peer.author, step)
        if message.ref is not None:
            self._refs[message.ref] = None
            if len(self._refs) > MAX_REFS:
                self._refs.popitem(last=False)
        if step:
            erased = [change.id for change in step.changes if not change.after]
            placed = [change.after for change in step.changes if change.after]
            yield from self._publish(peer, message.ref, step, erased, placed)
        else:
            self._acknowledge(peer, message.ref)

    def _publish(
        self, author: Peer, ref: Ref | None, step: Step, erased: list[str], placed: list[Entry]
    ) -> Iterator[None]:
        yield from self.canvas.board.settle()
        shapes, removed = self.canvas.board.changes()
        self.rev += 1
        config = step.configs[1] if step.configs else None
        update = Update(self.epoch, self.rev, shapes, [], removed, erased, ref, None, config)
        frames: dict[tuple[Codec, bool], bytes | None] = {}
        for peer in (author, *(self.peers - {author})) if author in self.peers else self.peers:
            form = peer.codec, peer.hello.ink and bool(placed)
            if form not in frames:
                frames[form] = update_frame(update, placed if form[1] else [], peer.codec)
            if frame := frames[form]:
                peer.outbox.put(frame)
            else:
                self.send_snapshot(peer, ref)
            yield

    def _acknowledge(self, peer: Peer, ref: Ref | None) -> None:
        peer.send(Update(self.epoch, self.rev, [], [], [], [], ref))

    @staticmethod
    def _check_resend(same: bool) -> None:
        if not same:
            raise Refused("conflict", "a stroke with this id was already finished, with other points")
