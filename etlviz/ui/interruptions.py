"""Keeps Streamlit from dropping clicks and edits.

A newer request ends a run at its next use of the session's state. Streamlit allows that just before a run's callbacks
and inside them, when the request that they belong to has already left the queue. A click or a component's event is sent
only once, so it was lost, or half applied. Here the callbacks always finish; the run checks for news right after them.
"""

from functools import cache
from typing import Any

from streamlit.runtime.state.safe_session_state import SafeSessionState


@cache
def let_callbacks_finish() -> None:
    call_back = SafeSessionState.on_script_will_rerun

    def uninterrupted(self: SafeSessionState, *args: Any, **options: Any) -> None:
        own = vars(self)  # its attributes are the session's keys
        check, own["_yield_callback"] = own.get("_yield_callback"), lambda: None
        try:
            call_back(self, *args, **options)
        finally:
            own["_yield_callback"] = check

    SafeSessionState.on_script_will_rerun = uninterrupted  # type: ignore[method-assign]
