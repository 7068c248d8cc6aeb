"""Progress on a terminal, once work has taken long enough to wonder about."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..core.progress import progress_listener

_PATIENCE = 2.0


@contextmanager
def progress_shown() -> Iterator[None]:
    """Show on standard error how the enclosed work advances, if that is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    latest: tuple[str, float, float] = ("Working", 0, 0)
    finished = threading.Event()

    def heard(task: str, done: float, total: float) -> None:
        nonlocal latest
        latest = (task, done, total) if done < total else ("Working", 0, 0)

    def show() -> None:
        if finished.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn

        name = TextColumn("{task.description}", markup=False)
        columns = SpinnerColumn(), name, BarColumn(), TaskProgressColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
            while not finished.is_set():
                task, done, total = latest
                line = progress.add_task(task, total=total or None, completed=int(done))
                finished.wait(0.2)
                progress.remove_task(line)

    watcher = threading.Thread(target=show, daemon=True)
    watcher.start()
    try:
        with progress_listener(heard):
            yield
    finally:
        finished.set()
        watcher.join()
