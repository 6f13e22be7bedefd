"""Small pieces that the views of failures, tracers, races and workloads share."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from etlviz.scenario import Path
from etlviz.ui import state, text


def offer(label: str, changes: Mapping[Path, Any], *, key: str, primary: bool = True) -> None:
    """A button that makes these changes, as one step of undo."""
    kind = "primary" if primary else "secondary"
    st.button(text.plain(label), key=key, type=kind, on_click=state.current().edit, args=(changes,))  # type: ignore[arg-type]


def show_rows(rows: list[dict[str, str]], *, key: str) -> None:
    """A table whose cells may have a second line, such as an interval, which is shown quietly."""
    if rows:
        with st.container(key=f"rows-{key}"):
            st.html(_TWO_LINES)
            text.table(pd.DataFrame(rows))


_TWO_LINES = """<style>
[class*="st-key-rows-"] th { white-space: nowrap; }
[class*="st-key-rows-"] td { white-space: pre; font-size: 12.5px; }
[class*="st-key-rows-"] td::first-line { font-size: 15px; }
</style>"""
