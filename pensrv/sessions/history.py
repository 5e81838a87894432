"""Each client's undo and redo."""

from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Hashable, Iterator

from pensrv.sessions.canvas import Canvas
from pensrv.sessions.steps import Step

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
        self.bytes = 0

    def record(self, client: Hashable, step: Step) -> None:
        done, undone = self._stacks(client)
        while undone:
            self._drop(undone.pop())
        self._push(done, step)

    def revert(
        self, client: Hashable, redo: bool, may_choose: Callable[[str | None], bool]
    ) -> Generator[None, None, tuple[Step, int]]:
        """Undo or redo. Returns what that changed, and how many steps it used up."""
        source, step, spent = self._stacks(client)[redo], Step([]), 0
        while spent < len(source) and not step:  # a step does nothing once others have removed all that it touched
            spent += 1
            step = yield from self._canvas.revert(source[-spent], may_choose)
        self.reverted(client, redo, spent, step)
        return step, spent

    def reverted(self, client: Hashable, redo: bool, spent: int, step: Step) -> None:
        source = self._stacks(client)[redo]
        for _ in range(min(spent, len(source))):
            self._drop(source.pop())
        if step:
            self.stack(client, not redo, step)

    def stack(self, client: Hashable, undone: bool, step: Step) -> None:
        self._push(self._stacks(client)[undone], step)

    def lasting(self) -> Iterator[tuple[str, bool, Step]]:
        """The steps of named clients, as `stack` takes them."""
        for client, (done, undone) in self._clients.items():
            if isinstance(client, str):
                yield from ((client, False, step) for step in done)
                yield from ((client, True, step) for step in undone)

    def forget(self, client: Hashable) -> None:
        for stack in self._clients.pop(client, ()):
            for step in stack:
                self._drop(step)

    def clear(self) -> Iterator[None]:
        while self._clients:
            for stack in self._clients.popitem()[1]:
                while stack:
                    self._drop(stack.pop())
                    yield

    def _stacks(self, client: Hashable) -> Stacks:
        if client in self._clients:
            self._clients.move_to_end(client)
        else:
            if len(self._clients) >= MAX_CLIENTS:
                self.forget(next(iter(self._clients)))
            self._clients[client] = deque(), deque()
        return self._clients[client]

    def _push(self, stack: deque[Step], step: Step) -> None:
        self.bytes += step.weight + STEP_BYTES
        while self.bytes > MAX_BYTES:
            client, (done, undone) = next(iter(self._clients.items()))
            if done or undone:
                self._drop((done or undone).popleft())
            elif len(self._clients) > 1:
                del self._clients[client]
            else:
                break  # the latest step is kept whatever its size
        stack.append(step)

    def _drop(self, step: Step) -> None:
        self.bytes -= step.weight + STEP_BYTES
