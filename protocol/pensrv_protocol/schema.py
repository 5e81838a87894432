"""The JSON Schema of the protocol. `python -m pensrv_protocol.schema` prints it."""

import json

import msgspec

from pensrv_protocol.ink import Sketch
from pensrv_protocol.messages import ClientMessage, ServerMessage
from pensrv_protocol.results import Reading


def schema_text() -> str:
    (client, server, _, _), definitions = msgspec.json.schema_components(
        [ClientMessage, ServerMessage, Sketch, Reading]
    )
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "pensrv protocol, version 1",
        "anyOf": [{"$ref": "#/$defs/ClientMessage"}, {"$ref": "#/$defs/ServerMessage"}],
        "$defs": {"ClientMessage": client, "ServerMessage": server, **definitions},
    }
    return json.dumps(schema, indent=1)


if __name__ == "__main__":
    print(schema_text())
