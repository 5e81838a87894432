"""Each client's undo and redo."""

from collections import OrderedDict, deque
from collections.abc import Hashable

from pensrv.sessions.canvas import Canvas, Step, Work

MAX_BYTES = 256 * 2**20
MAX_CLIENTS = 10_000
STEP_BYTES = 300  # what a step costs beside its ink

Stacks = tuple[deque[Step], deque[Step]]


class History:
    """Undoing and redoing are one act: revert the latest step of one stack, and push that onto the other.

    Past its bounds it forgets the oldest steps of the client that has been quiet the longest.
    """

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._clients: OrderedDict[Hashable, Stacks] = OrderedDict()
        self._bytes = 0

    def record(self, client: Hashable, step: Step) -> None:
        done, undone = self._stacks(client)
        while undone:
            self._drop(undone.pop())
        self._push(done, step)

    def undo(self, client: Hashable) -> Work:
        done, undone = self._stacks(client)
        return self._revert(done, undone)

    def redo(self, client: Hashable) -> Work:
        done, undone = self._stacks(client)
        return self._revert(undone, done)

    def forget(self, client: Hashable) -> None:
        for stack in self._clients.pop(client, ()):
            for step in stack:
                self._drop(step)

    def _revert(self, source: deque[Step], target: deque[Step]) -> Work:
        while source:
            step = yield from self._canvas.revert(source[-1])
            self._drop(source.pop())
            if step:  # otherwise others have removed all that it touched, and the one before it is next
                self._push(target, step)
                return step
        return Step([])

    def _stacks(self, client: Hashable) -> Stacks:
        if client in self._clients:
            self._clients.move_to_end(client)
        else:
            if len(self._clients) >= MAX_CLIENTS:
                self.forget(next(iter(self._clients)))
            self._clients[client] = deque(), deque()
        return self._clients[client]

    def _push(self, stack: deque[Step], step: Step) -> None:
        self._bytes += step.weight + STEP_BYTES
        while self._bytes > MAX_BYTES:
            client, (done, undone) = next(iter(self._clients.items()))
            if done or undone:
                self._drop((done or undone).popleft())
            elif len(self._clients) > 1:
                del self._clients[client]
            else:
                break  # the latest step is kept whatever its size
        stack.append(step)

    def _drop(self, step: Step) -> None:
        self._bytes -= step.weight + STEP_BYTES
