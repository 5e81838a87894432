"""A session's unfinished strokes: who draws them, and what listeners see of them."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from pensrv.sessions.canvas import Canvas
from pensrv.sessions.draft import Draft
from pensrv.sessions.memory import OPEN_POINT_BYTES
from pensrv.sessions.peer import Peer
from pensrv_protocol.codec import Codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Cancel, Ink, Preview

SILENCE_SECONDS = 60
MAX_OPEN_STROKES = 256  # for each connection, as is the next
MAX_OPEN_POINTS = 400_000
SMALL_AUDIENCE = 50
GATHER_SECONDS = 0.0002  # for each member of a larger one, so that a pen costs at most 5,000 writes a second


class LiveInk:
    def __init__(self, canvas: Canvas, clock: Callable[[], float]) -> None:
        self.drafts: dict[str, Draft] = {}
        self.canvas = canvas
        self._clock = clock
        self._memory = canvas.lens.library.memory
        self._owned: dict[Peer, set[Draft]] = {}
        self._watching: set[Peer] = set()
        self._previewing: set[Peer] = set()

    @property
    def followed(self) -> bool:
        """Whether anyone waits for `tick`. If not, it only has to notice silence."""
        return bool(self._previewing) or len(self._watching) > SMALL_AUDIENCE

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

    def drop(self, peer: Peer) -> Iterator[None]:
        """Discard a peer's strokes in steps, as each may have a large audience to tell."""
        for draft in list(self._owned.get(peer, ())):
            self.discard(draft)
            yield

    def is_drawing(self, peer: Peer) -> bool:
        return bool(self._owned.get(peer))

    def take(self, peer: Peer, ink: Ink) -> Draft:
        """Add the points to their stroke."""
        draft = self.drafts.get(ink.stroke)
        if draft and ink.at == 0 and draft.owner is not peer and draft.owner.author == peer.author:
            # What a lost connection still had on its way would break the resent strokes, or overtake them.
            min(draft.owner, peer, key=attrgetter("number")).replaced = True
            peer.check_current()
        if draft and ink.at != 0:
            if draft.owner is not peer:
                raise Refused("conflict", "another connection is drawing this stroke; `at: 0` takes it over")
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
            weight = len(draft.stroke.x) * OPEN_POINT_BYTES
            self._memory.used += weight - draft.weight
            draft.weight, draft.unshown = weight, True
            held = sum([each.weight for each in owned])
            if len(owned) > MAX_OPEN_STROKES or held > MAX_OPEN_POINTS * OPEN_POINT_BYTES:
                limits = f"{MAX_OPEN_STROKES} unfinished strokes, with {MAX_OPEN_POINTS:,} points in all"
                raise Refused("limit", f"a connection may have {limits}")
            self._memory.check(held)
        return draft

    def close(self, draft: Draft) -> None:
        del self.drafts[draft.stroke.id]
        self._memory.used -= draft.weight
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

    def show(self, draft: Draft) -> Iterator[None]:
        """Let the audience see how a stroke is getting on. For a large one, its points gather for a while first."""
        if (audience := len(self._watching) + len(self._previewing)) > SMALL_AUDIENCE:
            if self._clock() - draft.shown_at < audience * GATHER_SECONDS:
                return
            draft.shown_at = self._clock()
        if draft.unshown and len(self._watching) > (draft.owner in self._watching):
            frames = self.relay(draft, end=False)
            for peer in list(self._watching):
                peer.outbox.put_all(frames(peer))
                yield
        if self._previewing:
            yield from self._preview(draft)

    def relay(self, draft: Draft, end: bool) -> Callable[[Peer], Sequence[bytes]]:
        """What to send each peer of the new points. Whoever lags misses them, and later gets the whole stroke."""
        stroke, start = draft.stroke, draft.shown
        draft.shown, draft.unshown = len(stroke.x), False
        encoded: dict[tuple[Codec, int], list[bytes]] = {}

        def frames(peer: Peer) -> Sequence[bytes]:
            if peer is draft.owner or draft.resent or peer not in self._watching:
                return ()
            if peer.outbox.lagging and not end:
                draft.followers.discard(peer)
                return ()
            form = codec, first = peer.codec, start if peer in draft.followers else 0
            if form not in encoded:
                encoded[form] = [
                    codec.encode(piece.as_ink(end and piece.at + len(piece.x) == len(stroke.x)))
                    for piece in stroke.pieces(first)
                ]
            draft.followers.add(peer)
            return encoded[form]

        return frames

    def _preview(self, draft: Draft) -> Iterator[None]:
        ready = [peer for peer in self._previewing if not peer.outbox.lagging]
        if ready and draft.guess_is_due(self._clock()):
            preview = Preview(draft.stroke.id, self.canvas.board.guess(draft.stroke), draft.held)
            frames = {codec: codec.encode(preview) for codec in {peer.codec for peer in ready}}
            for peer in ready:
                peer.outbox.put(frames[peer.codec])
                yield

    def tick(self) -> Iterator[None]:
        """Notice pens that have come to rest or fallen silent. Call it often while there are drafts."""
        for draft in list(self.drafts.values()):
            if self._clock() - draft.heard < SILENCE_SECONDS:
                yield from self.show(draft)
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
