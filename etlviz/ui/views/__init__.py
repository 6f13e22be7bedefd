"""The deeper views. Each is a module here with a `show()`, imported and run only while it is open."""

from importlib import import_module
from typing import NamedTuple


class View(NamedTuple):
    name: str  # of its module, and in the address
    title: str
    question: str
    needs_chain: bool = True  # False if it also works on a half-finished drawing

    def show(self) -> None:
        import_module(f"{__name__}.{self.name}").show()


VIEWS: list[View] = [
    # In the order that a workshop asks them.
]
