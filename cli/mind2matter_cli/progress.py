"""Show how far a long command has come."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

LOG_SECONDS = 30


@contextmanager
def show_progress() -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal; in a log, a line for each stage, and more for a long one."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bars:
        task, logged = bars.add_task("", total=1), time.monotonic()

        def show(stage: str, done: float) -> None:
            nonlocal logged
            new = stage.partition(":")[0] != bars.tasks[0].description.partition(":")[0]
            if not console.is_terminal and (new or time.monotonic() > logged + LOG_SECONDS):
                console.print(f"{done:4.0%} {stage}")
                logged = time.monotonic()
            bars.update(task, description=stage, completed=done)

        yield show
