"""A session's view of one client."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import count

from pensrv.sessions.outbox import Outbox
from pensrv_protocol.codec import JSON, Codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Error, Hello, Message, Ref


@dataclass(eq=False, slots=True)
class Peer:
    outbox: Outbox
    codec: Codec = JSON
    hello: Hello = field(default_factory=Hello)
    listen_only: bool = False
    guest: bool = False  # its token is for this session alone
    number: int = field(default_factory=count().__next__)  # later ones have higher numbers
    replaced: bool = False  # a later connection of its client is sending the same again

    @property
    def author(self) -> Hashable:
        """Whose undo history its edits go into."""
        return self.hello.client or self

    def check_current(self) -> None:
        if self.replaced:
            raise Refused("conflict", "a later connection of this client has taken over")

    def send(self, message: Message) -> None:
        self.outbox.put(self.codec.encode(message))

    def refuse(self, why: Refused, ref: Ref | None = None) -> None:
        self.send(Error(why.code, str(why), ref))


def tell(peers: list[Peer], message: Message) -> Iterator[None]:
    frames = {codec: codec.encode(message) for codec in {peer.codec for peer in peers}}
    for peer in peers:
        peer.outbox.put(frames[peer.codec])
        yield
