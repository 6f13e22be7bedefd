"""A progress bar for work that reports through `pacing`."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

from etlviz import pacing


@contextmanager
def progress_bar(label: str) -> Iterator[None]:
    """Shown on standard error, and only in a terminal."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=1)

        class ToBar(pacing.Pacer):
            def report(self, share: float) -> None:
                bar.update(task, completed=share)

        with pacing.paced(ToBar()):
            yield
