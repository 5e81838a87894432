"""A session's unfinished strokes: who draws them, and what listeners see of them."""

from collections.abc import Callable, Iterator

from pensrv.sessions.canvas import Canvas
from pensrv.sessions.draft import Draft
from pensrv.sessions.peer import Peer
from pensrv_protocol.codec import Codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Cancel, Ink, Preview

SILENCE_SECONDS = 60
MAX_OPEN_STROKES = 256  # for each connection, as is the next
MAX_OPEN_POINTS = 400_000


class LiveInk:
    def __init__(self, canvas: Canvas, clock: Callable[[], float]) -> None:
        self.drafts: dict[str, Draft] = {}
        self.canvas = canvas
        self._clock = clock
        self._owned: dict[Peer, set[Draft]] = {}
        self._watching: set[Peer] = set()
        self._previewing: set[Peer] = set()

    def subscribe(self, peer: Peer) -> None:
        """Follow the peer's `hello`. It gets each open stroke from its start, as after any snapshot."""
        self._unsubscribe(peer)
        if peer.hello.ink:
            self._watching.add(peer)
        if peer.hello.previews:
            self._previewing.add(peer)

    def leave(self, peer: Peer) -> None:
        self._unsubscribe(peer)
        for draft in self._owned.pop(peer, ()):
            self.discard(draft)

    def is_drawing(self, peer: Peer) -> bool:
        return bool(self._owned.get(peer))

    def take(self, peer: Peer, ink: Ink) -> tuple[Draft, int]:
        """Add the points to their stroke. Returns it, and the index of the first new point."""
        draft, start = self.drafts.get(ink.stroke), 0
        if draft and ink.at != 0:
            if draft.owner is not peer:
                raise Refused("conflict", "another connection is drawing this stroke; `at: 0` takes it over")
            start = len(draft.stroke.x)
            draft.extend(ink, self._clock())
        elif ink.at:
            raise Refused("gap", f"`at` is {ink.at}, but the stroke has no points so far")
        else:
            if draft:
                self.close(draft)
            draft = self.drafts[ink.stroke] = Draft(peer, ink, self._clock(), bool(self.canvas.known(ink.stroke)))
        if not ink.end:
            owned = self._owned.setdefault(peer, set())
            owned.add(draft)
            if len(owned) > MAX_OPEN_STROKES or sum(len(each.stroke.x) for each in owned) > MAX_OPEN_POINTS:
                limits = f"{MAX_OPEN_STROKES} unfinished strokes, with {MAX_OPEN_POINTS:,} points in all"
                raise Refused("limit", f"a connection may have {limits}")
        return draft, start

    def close(self, draft: Draft) -> None:
        del self.drafts[draft.stroke.id]
        if owned := self._owned.get(draft.owner):
            owned.discard(draft)

    def discard(self, draft: Draft) -> None:
        self.close(draft)
        if not draft.resent:
            for peer in (self._watching | self._previewing) - {draft.owner}:
                peer.send(Cancel(draft.stroke.id))

    def cancel(self, peer: Peer, id: str) -> None:
        """Discard the stroke if this peer is drawing it."""
        if (draft := self.drafts.get(id)) and draft.owner is peer:
            self.discard(draft)

    def relay(self, draft: Draft, start: int, end: bool) -> Iterator[None]:
        """Pass on the points from `start`. Whoever lags misses them, and later gets the stroke from its beginning."""
        stroke = draft.stroke
        encoded: dict[tuple[Codec, int], list[bytes]] = {}
        for peer in self._watching:
            if peer is draft.owner or draft.resent:
                continue
            if peer.outbox.lagging and not end:
                draft.followers.discard(peer)
                continue
            first = start if peer in draft.followers else 0
            if (peer.codec, first) not in encoded:
                inks = [
                    piece.as_ink(end and piece.at + len(piece.x) == len(stroke.x)) for piece in stroke.pieces(first)
                ]
                encoded[peer.codec, first] = [peer.codec.encode(ink) for ink in inks]
            for frame in encoded[peer.codec, first]:
                peer.outbox.put(frame)
            draft.followers.add(peer)
            yield

    def preview(self, draft: Draft) -> None:
        ready = [peer for peer in self._previewing if not peer.outbox.lagging]
        if ready and draft.guess_is_due(self._clock()):
            preview = Preview(draft.stroke.id, self.canvas.board.guess(draft.stroke), draft.held)
            frames = {codec: codec.encode(preview) for codec in {peer.codec for peer in ready}}
            for peer in ready:
                peer.outbox.put(frames[peer.codec])

    def tick(self) -> Iterator[None]:
        """Notice pens that have come to rest or fallen silent. Call it often while there are drafts."""
        for draft in list(self.drafts.values()):
            if self._clock() - draft.heard < SILENCE_SECONDS:
                self.preview(draft)
            else:
                self.discard(draft)
                why = Refused("timeout", f"the stroke was discarded after {SILENCE_SECONDS} s of silence")
                draft.owner.refuse(why, draft.stroke.id)
            yield

    def _unsubscribe(self, peer: Peer) -> None:
        self._watching.discard(peer)
        self._previewing.discard(peer)
        for draft in self.drafts.values():
            draft.followers.discard(peer)
