"""Putting a component of `frontend/` on the page."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from etlviz.ui import assets, state

# The script is inline, so it is sent on every run: it only fetches the bundle.
_LOADER = """
const bundle = import(location.origin + location.pathname.replace(/\\/?$/, "/") + "{path}");
export default async (host) => (await bundle).default({{ ...host, data: JSON.parse(new TextDecoder().decode(host.data)) }});
"""


@cache
def _registered(name: str) -> Callable[..., Any]:
    return st.components.v2.component(f"etlviz_{name}", js=_LOADER.format(path=f"{assets.folder()}/{name}.js"))


def mount(name: str, *, key: str, data: Any, on_event: Callable[[Any], None] | None = None) -> None:
    """Show the component built from `frontend/src/NAME`. What it sends reaches `on_event` before the next run."""

    def deliver() -> None:
        event = st.session_state[key].get("event")
        if on_event and event is not None:
            with state.current().refusals():
                on_event(event)

    # As bytes, because Streamlit would serialise a dict twice and probe its values for data frames.
    _registered(name)(key=key, data=json.dumps(data, separators=(",", ":")).encode(), on_event_change=deliver)
