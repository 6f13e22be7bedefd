"""Sliders and fields for any part of a scenario, with the limits, units and help that its schema gives."""

from typing import Any

from etlviz.scenario import Path
from etlviz.ui import components, state
from etlviz.ui.forms.changes import changed
from etlviz.ui.forms.fields import Field, fields_at, name_lists


def show(path: Path, *, key: str, only: tuple[str, ...] | None = None) -> None:
    """A form for the part at `path`, or for some of its keys."""
    mount(key, {"groups": [group("", fields_at(state.current().scenario, path, only))]})


def group(title: str, fields: list[Field], *, folded: bool = False) -> dict[str, Any]:
    return {"title": title, "fields": fields, "folded": folded}


def apply(event: dict[str, Any]) -> None:
    page = state.current()
    page.replace(changed(page.scenario, tuple(event["path"]), event["value"]))


def mount(key: str, data: dict[str, Any], on_event: Any = apply) -> None:
    components.mount("form", key=key, data=data | {"names": name_lists(state.current().scenario)}, on_event=on_event)
