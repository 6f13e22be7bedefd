"""What one browser tab has open. The scenario is all of it that lasts; the rest says what is being looked at."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar
from uuid import uuid4

import streamlit as st

from etlviz.scenario import InputError, Path, Scenario, change, links

T = TypeVar("T")
UNDO_STEPS = 100


@dataclass
class Page:
    scenario: Scenario = field(default_factory=Scenario)
    selected: tuple[str, str] | None = None  # ("pool" or "pipeline", name); None follows the bottleneck
    phase: str | None = None  # PIPELINE.PHASE, in force while that pipeline is selected
    view: str | None = None  # None is the overview
    message: str = ""
    base_url: str | None = None  # as the browser sees it, so right behind a proxy; None until the browser has said
    opened: int = 0  # how many chains have been opened here
    id: str = field(default_factory=lambda: uuid4().hex)
    _past: deque[Scenario] = field(default_factory=lambda: deque(maxlen=UNDO_STEPS))
    _future: list[Scenario] = field(default_factory=list)
    _encoded: tuple[Scenario, str] | None = None

    def replace(self, scenario: Scenario) -> None:
        """Make a change, as one step of undo."""
        self.message = ""
        if scenario != self.scenario or list(scenario.pinned) != list(
            self.scenario.pinned
        ):  # the first is the baseline
            self._past.append(self.scenario)
            self._future.clear()
            self.scenario = scenario

    def edit(self, values: Mapping[Path, Any]) -> None:
        with self.refusals():
            self.replace(change(self.scenario, values))

    def open(self, scenario: Scenario) -> None:
        """Turn to a different chain. Both Undo and the browser's Back button return to this one."""
        self.replace(scenario)
        self.selected = self.phase = None
        self.opened += 1

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def undo(self) -> None:
        if self._past:
            self._future.append(self.scenario)
            self.scenario, self.message = self._past.pop(), ""

    def redo(self) -> None:
        if self._future:
            self._past.append(self.scenario)
            self.scenario, self.message = self._future.pop(), ""

    def forget_history(self) -> None:
        self._past.clear()

    @property
    def fragment(self) -> str:
        """The end of an address that carries the whole scenario. A fragment is never sent, so no server limits it."""
        if not self._encoded or self._encoded[0] is not self.scenario:
            self._encoded = self.scenario, links.encode(self.scenario)
        return f"#{self._encoded[1]}"

    @property
    def link(self) -> str:
        return f"{self.base_url}{self.fragment}"

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Turn refused input into the page's message."""
        try:
            yield
        except InputError as error:
            self.message = str(error)


def kept(name: str, make: Callable[[], T]) -> T:
    """This tab's own instance of something, made at first use."""
    if name not in st.session_state:
        st.session_state[name] = make()
    return st.session_state[name]


def current() -> Page:
    return kept("page", Page)
