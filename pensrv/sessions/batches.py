"""Working on a whole board, a few strokes at a time."""

from collections.abc import Iterator

from pensrv_recognizer.board import Board

BATCH = 500  # strokes; a board settles in short steps, but their sorts and sets grow with what is new


def dismantle(board: Board) -> Iterator[None]:
    """Free a board in small steps. Its parts refer to each other, so dropping it would free nothing for a long time."""
    board.use(None)
    for number, id in enumerate(list(board.marks), 1):
        board.remove(id)
        yield
        if not number % BATCH or not board.marks:
            yield from board.settle()
            board.changes()
    board.__dict__ = {"marks": {}, "shapes": {}}  # some of its parts hold its methods
