"""The codec and the published schema."""

import json
import re
from pathlib import Path

import jsonschema
import msgpack
from hypothesis import given
from hypothesis import strategies as st
from kit import ring

from pensrv_protocol.codec import JSON, MSGPACK
from pensrv_protocol.errors import Refused
from pensrv_protocol.schema import schema_text

DOCS = Path(__file__).parent.parent / "docs"
SCHEMA = json.loads(schema_text())


def validate(message, side):
    jsonschema.validate(message, {"$ref": f"#/$defs/{side}", "$defs": SCHEMA["$defs"]})


def test_the_published_schema_is_current():
    assert json.loads((DOCS / "protocol.schema.json").read_text()) == SCHEMA, "run `make schema`"


def test_the_documented_conversation_happens(join, pensrv_daemon):
    wire = join(hello=False)
    lines = re.findall(r"^([<>]) (\{.*)$", (DOCS / "protocol.md").read_text(), re.MULTILINE)
    assert lines
    for direction, text in lines:
        if direction == ">":
            message = json.loads(text.replace("TOKEN", pensrv_daemon.token))
            validate(message, "ClientMessage")
            wire.send(**message)
        else:
            message = wire.recv()
            validate(message, "ServerMessage")
            shown = json.loads(re.sub(r'"\w+": ("\.\.\."|\[\.\.\.\]), ', "", text))
            assert {name: message[name] for name in shown} == shown


def test_what_listeners_hear_fits_the_schema(join):
    pen, listener = join(), join(ink=True, previews=True)
    pen.send("ink", stroke="a", **ring(), meta={"width": 2})
    pen.ask("ink", stroke="a", end=True)
    pen.ask("correct", strokes=["a"], label="circle")
    heard = listener.drain() + join(ink=True).pages
    assert {message["type"] for message in heard} == {"ink", "preview", "update", "snapshot"}
    for message in heard:
        validate(message, "ServerMessage")


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats()
    | st.text(max_size=3)
    | st.binary(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=5,
)
names = st.sampled_from(["stroke", "x", "y", "t", "p", "at", "zoom", "meta", "end", "strokes", "labels", "ref"])


@given(st.sampled_from(["ink", "erase", "configure", "hello"]), st.dictionaries(names, values, max_size=2))
def test_a_message_is_refused_or_survives_the_other_encoding(kind, fields):
    frame = msgpack.packb({"type": kind, "stroke": "a", "x": [1], "y": [2], "strokes": ["a"]} | fields)
    try:
        message = MSGPACK.decode_client(frame)
    except Refused as why:
        assert why.code == "bad_message"
        assert MSGPACK.envelope(frame).type in (kind, None)
    else:
        again = JSON.decode_client(JSON.encode(message))
        assert JSON.encode(again) == JSON.encode(message)
