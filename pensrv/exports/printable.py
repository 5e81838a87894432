"""Keeping other people's text from steering a terminal or breaking a document."""

import json
from html import escape


def printable(text: object) -> str:
    """The text on one line, with control characters written as escapes."""
    if (text := str(text)).isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def xml_text(text: object) -> str:
    """Safe between tags and within quotes."""
    return escape(printable(text))


def quoted(text: object) -> str:
    """Safe in a line comment of any program: in ASCII, on one line, and with no backslash at its end."""
    return json.dumps(str(text)[:200])
