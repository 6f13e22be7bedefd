"""A view's slower figures. After a change the older ones stay, so that nothing blanks, but they are dimmed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from etlviz.ui import jobs, state
from etlviz.ui.workers import key_of


def area(name: str) -> DeltaGenerator:
    """A place for figures. It is dimmed with any study whose name begins its own."""
    return st.container(key=f"study-{name}")


def dim(name: str) -> None:
    # A style takes no place on the page, so nothing is mounted again. The delay spares quick changes a flicker.
    st.html(f'<style>[class*="st-key-study-{name}"] {{ opacity: 0.4; transition: opacity 0.2s 0.3s; }}</style>')


@contextmanager
def latest(name: str, label: str, work: Callable[..., Any], *args: Any) -> Iterator[Any]:
    """`work(*args)`, or this chain's last value, or None. What the block shows goes above the progress bar."""
    figures = area(name)
    with st.container(key=f"progress-{name}"):
        value = jobs.result(label, work, *args, keep_last=True)
    seen, key = state.kept("studies", dict[str, tuple[str, Any]]), key_of(work, args)
    if name not in seen or seen[name][1] is not value:
        seen[name] = key, value
    if seen[name][0] != key:
        dim(name)
    with figures:
        yield value
