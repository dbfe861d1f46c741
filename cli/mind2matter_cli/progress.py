"""Show how far a long command has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn


@contextmanager
def show_progress() -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal; in a log, one line for each stage."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bars:
        task = bars.add_task("", total=1)

        def show(stage: str, done: float) -> None:
            before = bars.tasks[0].description
            if not console.is_terminal and stage.partition(":")[0] != before.partition(":")[0]:
                console.print(f"{done:4.0%} {stage}")
            bars.update(task, description=stage, completed=done)

        yield show
