"""The bar across the top: examples, views, undo, files and the link."""

import base64
import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any
from uuid import uuid4

from etlviz.charts.picture import thumbnail
from etlviz.scenario import InputError, Scenario, bounds, dumps, loads, presets
from etlviz.ui import components, live, state
from etlviz.ui.address import Address
from etlviz.ui.views import VIEWS


@dataclass
class _Bar:
    address: Address = field(default_factory=Address)
    gallery_open: bool = False
    download: dict[str, str] | None = None


def show() -> None:
    page, bar = state.current(), state.kept("bar", _Bar)
    data = {
        "session": page.id,
        "address": bar.address.wanted(page),
        "name": page.scenario.name if page.base_url else "",
        "question": page.scenario.description,
        "canUndo": page.can_undo,
        "canRedo": page.can_redo,
        "views": [view._asdict() for view in VIEWS],
        "view": page.view,
        "gallery": _gallery() if bar.gallery_open else None,
        "download": bar.download,
        "maxFileBytes": bounds.FILE_BYTES,
    }
    components.mount("topbar", key="topbar", data=data, on_event=_handle)
    bar.download = None


@cache
def _gallery() -> list[dict[str, str]]:
    return [
        {
            "name": name,
            "title": scenario.name,
            "question": scenario.description,
            "kind": "batch" if scenario.is_finite else "stream",
            "picture": thumbnail(scenario),
        }
        for name in presets.names()
        for scenario in [presets.load(name)]
    ]


def _handle(event: dict[str, Any]) -> None:
    page, bar = state.current(), state.kept("bar", _Bar)
    bar.gallery_open = event.get("open", False)
    match event["do"]:
        case "visit":
            bar.address.visit(page, event["url"])
        case "preset":
            bar.address.open_preset(page, event["name"])
        case "blank":
            page.open(Scenario())
            page.view = None
        case "undo":
            page.undo()
        case "redo":
            page.redo()
        case "view":
            page.view = event["name"]
        case "upload":
            page.open(_uploaded(event["name"], base64.b64decode(event["base64"])))
        case "download":
            bar.download = _download(page.scenario, event["what"])


def _uploaded(name: str, content: bytes) -> Scenario:
    try:
        return loads(content)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _download(scenario: Scenario, what: str) -> dict[str, str]:
    stem = "-".join(re.findall(r"\w+", scenario.name.lower()))[:60] or "scenario"
    if what == "scenario":
        return {"id": uuid4().hex, "name": f"{stem}.yaml", "text": dumps(scenario)}
    from etlviz.engine import tables  # pandas is slow to import, and the first screen does not need it
    from etlviz.scenario.tables import to_csv

    answer = live.answer()
    if answer is None:
        raise InputError("There are no results to download yet.")
    named = replace(answer.result, scenario=scenario)  # a shared result has no title
    return {"id": uuid4().hex, "name": f"{stem}-results.csv", "text": to_csv(tables.long_table(named))}
