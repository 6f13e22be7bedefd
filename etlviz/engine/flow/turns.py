"""Sharing the machine. The flow engine's loops are nested too deeply to cut into slices, so it holds one turn for a
whole run, and lets go of it every few milliseconds and around short record-level runs, which take their own."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from etlviz import pacing

TURN_SECONDS = 0.01


class _Turn(ExitStack):
    def take(self) -> None:
        self.enter_context(pacing.turn())
        self.ends = time.perf_counter() + TURN_SECONDS


_turn: ContextVar[_Turn | None] = ContextVar("flow_turn", default=None)


@contextmanager
def held() -> Iterator[None]:
    with _Turn() as turn:
        token = _turn.set(turn)
        try:
            turn.take()
            yield
        finally:
            _turn.reset(token)


@contextmanager
def released() -> Iterator[None]:
    if turn := _turn.get():
        turn.close()
    yield
    if turn:
        turn.take()


def pass_if_due() -> None:
    if (turn := _turn.get()) and time.perf_counter() > turn.ends:
        turn.close()
        turn.take()
