"""Turning what is done on the canvas or in the table into edits of the scenario, each one step of undo."""

from dataclasses import dataclass
from typing import Any

from etlviz.scenario import Scenario, change, edits
from etlviz.scenario.rounding import round_span, round_time
from etlviz.ui import state

Selection = tuple[str, str] | None

_OUTAGE_SHARE = 0.15  # of the run: long enough to fill the pools upstream, and short enough to see them drain


@dataclass
class Inbox:
    """An editor repeats its events until it sees their id in `done`."""

    done: int = 0

    def receive(self, events: list[dict[str, Any]]) -> None:
        page = state.current()
        for event in events:
            if event["id"] > self.done:
                self.done = event["id"]
                with page.refusals():
                    scenario, selection = apply(page.scenario, event)
                    page.replace(scenario)
                    page.selected = selection or page.selected
                    if "phase" in event:
                        page.phase = f"{event['name']}.{event['phase']}"


def apply(scenario: Scenario, event: dict[str, Any]) -> tuple[Scenario, Selection]:
    """The scenario after an event, and the part to select if that changes."""
    kind, name = event.get("kind", "pipeline"), event.get("name", "")
    is_pool = kind == "pool"
    match event["type"]:
        case "select":
            return scenario, (kind, name)
        case "add":
            edited = edits.add_pool(scenario, name, event.get("at"))
            added = list(edited.pools)[-1]
            if "source" in event:
                return _with_newest(edits.connect(edited, event["source"], added), "pipeline")
            return edited, ("pool", added)
        case "connect":
            drawn = edits.pin(scenario) if event.get("stay") else scenario
            return _with_newest(edits.connect(drawn, event["source"], event["target"], name), "pipeline")
        case "reconnect":
            return edits.reconnect(scenario, name, event["source"], event["target"]), ("pipeline", name)
        case "move":
            return edits.move(scenario, name, event["to"]), None
        case "rename":
            rename = edits.rename_pool if is_pool else edits.rename_pipeline
            return rename(scenario, name, event["to"]), (kind, event["to"].strip())
        case "duplicate":
            return _with_newest((edits.duplicate_pool if is_pool else edits.duplicate_pipeline)(scenario, name), kind)
        case "delete":
            return (edits.delete_pool if is_pool else edits.delete_pipeline)(edits.pin(scenario), name), None
        case "split":
            return edits.split_pipeline(scenario, name), ("pipeline", name)
        case "choose_split":
            return edits.set_split(scenario, name, event["choice"]), None
        case "choose_merge":
            return edits.set_merge(scenario, name, event["choice"], event.get("main")), None
        case "break":
            start, length = round_time(event["at"], 3), round_span(event["run"] * _OUTAGE_SHARE)
            return edits.add_outage(scenario, name, start, length), ("pipeline", name)
        case "repair":
            return change(scenario, {("pipelines", name, "outages"): None}), ("pipeline", name)
        case "tidy":
            return edits.tidy(scenario), None
    raise ValueError(f"unknown event {event['type']!r}")


def _with_newest(scenario: Scenario, kind: str) -> tuple[Scenario, Selection]:
    return scenario, (kind, list(scenario.pools if kind == "pool" else scenario.pipelines)[-1])
