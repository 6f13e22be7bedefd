"""Putting a component of `frontend/` on the page."""

import json
import logging
from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from etlviz.ui import assets, interruptions, jobs, state, text

# Streamlit sends this script on every run, so it only fetches the bundle. A page that outlives an upgrade reloads.
_LOADER = """
const folder = location.origin + location.pathname.replace(/\\/?$/, "/") + "%s";
if ((window.etlvizAssets ??= folder) !== folder) location.reload();
const bundle = import(folder + "/%s.js");
export default async (host) => (await bundle).default(host);
"""

interruptions.let_callbacks_finish()


@cache
def _registered(name: str) -> Callable[..., Any]:
    return st.components.v2.component(f"etlviz_{name}", js=_LOADER % (assets.folder(), name))


def mount(name: str, *, key: str, data: Any, on_event: Callable[[Any], None] | None = None) -> None:
    """Show the component built from `frontend/src/NAME`. What it sends reaches `on_event` before the next run."""
    page = state.current()
    handled: dict[str, int] = state.kept("handled_events", dict)

    def deliver() -> None:
        for number, event in st.session_state[key].get("events") or ():  # see outbox.ts
            if on_event and number > handled.get(key, 0):
                try:
                    with page.refusals(), jobs.handling():
                        on_event(event)
                except Exception:  # it would take the whole page with it, Undo included
                    logging.getLogger(__name__).exception("%s failed on an event", key)
                    page.message = text.FAULT
                handled[key] = number

    # As bytes, because Streamlit would serialise a dict twice and probe its values for data frames.
    payload = json.dumps({"data": data, "handled": handled.get(key, 0)}, separators=(",", ":")).encode()
    _registered(name)(key=key, data=payload, on_events_change=deliver)
