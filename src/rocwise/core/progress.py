"""Progress reports from long computations to a listener."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Listener = Callable[[str, float, float], None]
_Item = TypeVar("_Item")

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


@contextmanager
def progress_listener(listener: Listener) -> Iterator[None]:
    """Have `listener(task, done, total)` called, from any thread, as work advances."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report_progress(task: str, done: float, total: float) -> None:
    """Tell the listener, if there is one."""
    if listener := _listener.get():
        listener(task, done, total)


def with_progress(task: str, items: Sequence[_Item]) -> Iterator[_Item]:
    """The items in turn, with the progress reported."""
    for done, item in enumerate(items):
        report_progress(task, done, len(items))
        yield item
    report_progress(task, len(items), len(items))
