"""One named board, its clients, and the revisions that they all see."""

import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import chain

from pensrv.sessions import edits, resends
from pensrv.sessions.canvas import Canvas
from pensrv.sessions.document import Document
from pensrv.sessions.draft import Draft
from pensrv.sessions.frames import snapshot_frames, update_frame
from pensrv.sessions.library import Library
from pensrv.sessions.live import LiveInk
from pensrv.sessions.peer import Peer, tell
from pensrv.sessions.records import Deed, Did, Gone, Item, Seen
from pensrv.sessions.steps import Entry, Step
from pensrv.sessions.storage import step_items, symbol_items
from pensrv_protocol import messages as m
from pensrv_protocol.codec import Codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.results import Shape
from pensrv_recognizer.board import Board
lazy from pensrv.sessions.diary import Diary

log = logging.getLogger(__name__)

News = tuple[list[Shape], list[Shape], list[str]]  # new or changed shapes and symbols, and the ids of those gone


class Session:
    """Methods that return an iterator work in small steps.

    Exhaust one before calling anything else; only `reread`, `release` and `report` may run beside the others.
    """

    def __init__(
        self,
        board: Board,
        epoch: str,
        clock: Callable[[], float] = time.monotonic,
        diary: Diary | None = None,
        library: Library | None = None,
        name: str = "session",
    ) -> None:
        self.name = name
        self.epoch = epoch
        self.document = Document(board, library or Library())
        self.saved = 0
        self.fault: Refused | None = None  # why it can serve nobody
        self.live = LiveInk(self.canvas, clock)
        self.peers: set[Peer] = set()
        self._diary = diary
        self._rereading: Generator[None] | None = None

    @property
    def rev(self) -> int:
        return self.document.rev

    @property
    def canvas(self) -> Canvas:
        return self.document.canvas

    def handle(self, peer: Peer, message: m.ClientMessage) -> Iterator[None]:
        """Act on a message, and tell everyone concerned. Raises `Refused`, for the caller to report."""
        self._check_fault()
        if isinstance(message, m.Hello):
            peer.hello, peer.replaced = message, False
            return self.show(peer)
        peer.check_current()
        if peer.listen_only:
            raise Refused("unauthorized", "this token may only listen")
        if isinstance(message, m.Ink):
            return self._ink(peer, message)
        if isinstance(message, m.Cancel):
            self.live.cancel(peer, message.stroke)
            return iter(())
        return self._edit(peer, message)

    def leave(self, peer: Peer) -> None:
        self.peers.discard(peer)
        self.live.leave(peer)
        self.document.history.forget(peer)  # only a named client can come back for its history

    def show(self, peer: Peer) -> Iterator[None]:
        """Send a peer the board, and from now on the updates."""
        yield from self.ready(to_show=True)
        self.peers.add(peer)
        self.send_snapshot(peer)
        if self._diary and self._diary.trouble:
            peer.refuse(self._diary.trouble)
        for why in self.canvas.lens.missing:
            peer.refuse(why)

    def send_snapshot(self, peer: Peer, ref: m.Ref | None = None) -> None:
        # Shapes and entries never change in place, so these lists stay true while the pages trickle out.
        shapes, symbols = list(self.document.shapes.values()), list(self.document.symbols.values())
        entries = list(self.canvas.entries.values()) if peer.hello.ink else None
        whole = m.Snapshot(self.epoch, self.rev, self.saved, self.canvas.config, shapes, symbols, 0, more=False)
        whole.ref, whole.listen_only = ref, peer.listen_only
        peer.outbox.put_pages(snapshot_frames(whole, entries, peer.codec))
        self.live.subscribe(peer)

    def report(self, news: int | Refused) -> Iterator[None]:
        """Tell everyone which revision is now on disk, or why the latest is not."""
        if isinstance(news, Refused):
            return tell(list(self.peers), m.Error(news.code, str(news)))
        told, self.saved = self.saved, news
        return tell(list(self.peers) if news > told else [], m.Saved(self.epoch, news))

    def turn_page(self) -> Iterator[None]:
        """Empty the board for good, with a snapshot in place of an update. Unfinished strokes go on."""
        step = yield from edits.clear(self.canvas)
        yield from self.document.history.clear()
        news = yield from self._advance()
        for peer in self.peers:
            self.send_snapshot(peer)
            yield
        yield from self._keep(self._items(None, step, news, "page"))

    def adapt(self) -> Iterator[None]:
        """Follow a change that was made to the profile elsewhere, in a revision of its own."""
        if self.canvas.lens.stale:
            yield from self.reread()
        if self.canvas.lens.stale and not self.fault:
            self.canvas.lens.adapt()
            news = yield from self._publish(None, None, Step([]), [], [], taught=True)
            yield from self._keep(self._items(None, Step([]), news))

    def adopt(self, document: Document, fault: Refused | None = None) -> None:
        """Carry on with a document that came from the journal."""
        if self.document.blank:  # a stand-in
            list(self.document.release())
        self.document, self.saved, self.fault, self.live.canvas = document, document.rev, fault, document.canvas
        document.weigh()
        self._rereading = self._reread() if document.unread else None

    def ready(self, to_show: bool = False) -> Iterator[None]:
        """Wait until the board can be used, or only until its shapes are known. Raises `Refused`."""
        if not to_show or self.document.remembered is None:
            yield from self.reread()
        self._check_fault()

    def reread(self) -> Iterator[None]:
        """Put an adopted document's ink on its board. Any number of jobs may share this work."""
        for _ in self._rereading or ():  # `yield from` would end it for all when one job is dropped
            yield

    def release(self) -> Iterator[None]:
        """Give up the document. Nothing but `adopt` may follow."""
        if self._rereading:
            self._rereading.close()
        return self.document.release()

    def _check_fault(self) -> None:
        if self.fault:
            raise Refused(self.fault.code, str(self.fault))

    def _reread(self) -> Generator[None]:
        try:
            if not (yield from self.document.reread()):
                if self._diary:
                    yield from self._diary.write_shapes(self.document)
                    yield from self._keep(symbol_items(self.document))
                for peer in list(self.peers):
                    self.send_snapshot(peer)
        except Exception:
            log.exception("A session's ink could not be read again")
            self.fault = Refused("internal", "the daemon failed to read this session's ink; its log says why")
        self._rereading = None

    def _ink(self, peer: Peer, ink: m.Ink) -> Iterator[None]:
        try:
            if ink.at and ink.stroke not in self.live.drafts and (known := self.canvas.known(ink.stroke)):
                resends.check_tail(ink, ink.at, known)
                if ink.end:
                    self._acknowledge(peer, ink.stroke)
                return
            draft = self.live.take(peer, ink)
            if ink.end:
                yield from self._pen_up(peer, draft)
            else:
                yield from self.live.show(draft)
        except Refused:
            self.live.cancel(peer, ink.stroke)
            raise

    def _pen_up(self, peer: Peer, draft: Draft) -> Iterator[None]:
        stroke = draft.stroke
        if not stroke.x:
            raise Refused("bad_message", "a stroke needs at least one point")
        if known := self.canvas.known(stroke.id):
            resends.check_whole(stroke, known)
            self.live.close(draft)
            self._acknowledge(peer, stroke.id)
            return
        yield from self._ready_to_change()
        items: Iterable[Item] = ()
        if peer.hello.scratch and (scratched := self.canvas.board.scratched(stroke)):
            self.live.discard(draft)
            self.canvas.retire(stroke.id, self.canvas.new_entry(stroke))
            items = [Gone(stroke.id, self.canvas.gone[stroke.id])]
            step = yield from edits.erase(self.canvas, scratched)
            news = yield from self._publish(peer, stroke.id, step, [*scratched, stroke.id], [])
        else:
            step = yield from self.canvas.add(stroke)
            self.live.close(draft)
            news = yield from self._publish(peer, stroke.id, step, [], [], ink=self.live.relay(draft, end=True))
        self.document.history.record(peer.author, step)
        yield from self._keep(chain(items, self._items(peer, step, news)))

    def _edit(self, peer: Peer, message: m.EditMessage) -> Iterator[None]:
        if message.ref in self.document.refs:
            self._acknowledge(peer, message.ref)
            return
        yield from self._ready_to_change(shrinking=isinstance(message, m.Erase | m.Clear))
        deed: Deed = "undo" if isinstance(message, m.Undo) else "redo" if isinstance(message, m.Redo) else "edit"
        lens, spent = self.canvas.lens, 0
        basis, learned = lens.basis, lens.learned

        def may_choose(profile: str | None) -> bool:
            return not peer.guest or profile in (None, self.name)

        if isinstance(message, m.Undo | m.Redo):
            step, spent = yield from self.document.history.revert(peer.author, deed == "redo", may_choose)
        elif step := (yield from edits.perform(self.canvas, message, self.name, may_choose)):
            self.document.history.record(peer.author, step)
        news: News = [], [], []
        if changed := bool(step) or lens.basis != basis:  # choosing a domain again takes up its new model
            erased = [change.id for change in step.changes if not change.after]
            placed = [change.after for change in step.changes if change.after]
            news = yield from self._publish(peer, message.ref, step, erased, placed, lens.learned != learned)
            for why in lens.missing if step.configs else ():
                yield from tell(list(self.peers), m.Error(why.code, str(why)))
        else:
            self._acknowledge(peer, message.ref)
        items = self._items(peer if step or spent else None, step, news, deed, spent) if changed or spent else None
        if message.ref is not None:  # even of an edit that did nothing, as it might do something if sent again later
            self.document.see(message.ref)
            items = chain([Seen(message.ref)], items or ())
        if items:
            yield from self._keep(items)

    def _ready_to_change(self, shrinking: bool = False) -> Iterable[None]:
        if not shrinking:
            self.document.check_room()
        if self._diary:
            self._diary.check_room()
        return self.ready() if self._rereading else ()

    def _items(self, peer: Peer | None, step: Step, news: News, deed: Deed = "edit", spent: int = 0) -> Iterator[Item]:
        lens = self.canvas.lens
        did = Did(self.rev, lens.config, deed, peer.hello.client if peer else None, spent, lens.basis, step.lessons)
        return step_items(step, did, *news)

    def _keep(self, items: Iterable[Item]) -> Iterable[None]:
        self.document.weigh()
        return self._diary.write(self.document, items) if self._diary else ()

    def _advance(self) -> Generator[None, None, News]:
        board = self.canvas.board
        yield from board.settle()
        self.document.rev += 1
        (shapes, removed), (symbols, gone) = board.changes(), board.symbol_changes()
        return shapes, symbols, removed + gone

    def _publish(
        self,
        author: Peer | None,
        ref: m.Ref | None,
        step: Step,
        erased: list[str],
        placed: list[Entry],
        taught: bool = False,
        ink: Callable[[Peer], Sequence[bytes]] = lambda _: (),
    ) -> Generator[None, None, News]:
        """The author hears first. `ink` gives the end of the stroke, which shares a write with the update."""
        shapes, symbols, removed = news = yield from self._advance()
        config = step.configs[1] if step.configs else None
        update = m.Update(self.epoch, self.rev, shapes, symbols, removed, erased, ref, None, config, taught)
        frames: dict[tuple[Codec, bool], bytes | None] = {}
        for peer in (*self.peers & {author}, *self.peers - {author}):
            form = peer.codec, peer.hello.ink and bool(placed)
            if form not in frames:
                frames[form] = yield from update_frame(update, placed if form[1] else [], peer.codec)
            if frame := frames[form]:
                peer.outbox.put_all([*ink(peer), frame])
            else:
                self.send_snapshot(peer, ref)
            yield
        return news

    def _acknowledge(self, peer: Peer, ref: m.Ref | None) -> None:
        peer.send(m.Update(self.epoch, self.rev, [], [], [], [], ref))
        if self._diary and ref is not None and self.saved == self.rev:  # no commit is coming that would say so
            peer.send(m.Saved(self.epoch, self.saved))
