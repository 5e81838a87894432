"""Websocket framing."""

import random
from unittest.mock import Mock

import pytest
from websockets.frames import Frame, Opcode

from pensrv.server.wire import Wire
from pensrv_protocol.codec import JSON, MSGPACK


@pytest.mark.parametrize("seed", range(20))
def test_messages_come_whole_however_they_are_framed_and_cut(seed):
    dice, stream, wanted = random.Random(seed), b"", []
    for _ in range(30):
        codec, opcode = dice.choice([(JSON, Opcode.TEXT), (MSGPACK, Opcode.BINARY)])
        data = dice.randbytes(dice.choice([0, 1, 125, 126, 127, 65535, 65536]))
        cut = dice.randint(0, len(data))
        pieces = [Frame(opcode, data[:cut], fin=False), Frame(Opcode.PING, b"?"), Frame(Opcode.CONT, data[cut:])]
        stream += b"".join(frame.serialize(mask=True) for frame in dice.choice([pieces, [Frame(opcode, data)]]))
        wanted.append((codec, data))
    wire, got = opened(), []
    while stream:
        size = dice.choice([1, 1, 2, 5, 100, 30_000])
        got += fed(wire, stream[:size])
        stream = stream[size:]
    assert got == wanted


@pytest.mark.parametrize(
    "bad",
    [
        Frame(Opcode.TEXT, b"{}").serialize(mask=False),
        b"\xc1\x82\0\0\0\0{}",  # a reserved bit
        Frame(Opcode.TEXT, b"{", fin=False).serialize(mask=True),  # the next frame does not continue it
    ],
)
async def test_nothing_counts_after_a_frame_that_breaks_the_rules(bad):
    good = Frame(Opcode.TEXT, b"1").serialize(mask=True)
    assert fed(opened(), good + bad + good) == [(JSON, b"1")]


def opened():
    wire = Wire(Mock())
    key = "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13"
    [request] = fed(wire, f"GET / HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n{key}\r\n\r\n".encode())
    wire.accept(request)
    return wire


def fed(wire, data):
    wire.feed(data)
    events = []
    while wire.backlog:
        events.append(wire.next_event())
    return [event for event in events if event]
