"""Keeping other people's text from steering a terminal or breaking a document."""


def printable(text: object) -> str:
    """The text on one line, with control characters written as escapes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))
