"""Interrupts a relation that does not return. It needs signals: Unix, and the main thread."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from rq_agent.relations.relation import Relation

SECONDS = 1.0  # for one answer
_SECONDS_AFTER_A_HANG = 0.04  # shrinking its scene will meet it many more times
_TICKS = 4  # a process that was merely paused gets one tick, however long the pause


class HangError(Exception):
    """Raised inside the relation, so that its line is blamed."""


@contextmanager
def patience() -> Iterator[None]:
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return
    call, ticks = None, 0

    def start(seconds: float) -> tuple[float, float]:
        return signal.setitimer(signal.ITIMER_REAL, seconds / _TICKS, seconds / _TICKS)

    def tick(_: int, frame: FrameType | None) -> None:
        nonlocal call, ticks
        inner = frame
        while frame and frame.f_code is not Relation.__call__.__code__:
            frame = frame.f_back
        call, ticks = frame, ticks + 1 if frame and frame is call else 0
        if ticks >= _TICKS and inner is not frame:
            ticks = 0
            start(_SECONDS_AFTER_A_HANG)
            raise HangError("it does not return. Look for a loop that never ends")

    handler = signal.signal(signal.SIGALRM, tick)
    timer = start(SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
