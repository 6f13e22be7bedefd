"""NiFi flows: a downloaded flow definition, a registry snapshot, or the server's own flow.json."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

import networkx as nx
from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from etlviz.importers.draft import arrow, check_count, check_links, cut_loops, listed, tidy
from etlviz.importers.files import Listed, shaped
from etlviz.importers.steps import Hop, Outlet, Step, StepGraph
from etlviz.scenario import InputError

ASSUMED_SECONDS = 0.005
ASSUMED_RATE = 100

_ERROR_RELATIONSHIP = re.compile(r"fail|error|retry|invalid|timeout|denied|not.found|expired", re.I)
_CHANGES_COUNT = re.compile(r"\.(Split|Merge|Duplicate|Unpack|Segment|Partition|Fork|Sample)\w*+$")
_PERIOD = re.compile(r"(\d{1,12}(?:\.\d{1,12})?) *(n|mil|ms|s|m|h|d|w)[a-z]*")
_UNIT_SECONDS = {"n": 1e-9, "mil": 1e-3, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Component(_Part):
    identifier: str
    name: str | None = None


class _Processor(_Component):
    type: str = ""
    concurrently_schedulable_task_count: Annotated[int, Field(ge=0)] | None = None
    scheduling_period: str | None = None
    scheduled_state: str | None = None
    auto_terminated_relationships: Listed[str] | None = None


class _End(_Part):
    id: str
    name: str | None = None


class _Connection(_Part):
    source: _End
    destination: _End
    selected_relationships: Listed[str] | None = None
    back_pressure_object_threshold: Annotated[int, Field(ge=0)] | None = None  # 0 is no limit


class _RemoteGroup(_Part):
    input_ports: Listed[_Component] = []
    output_ports: Listed[_Component] = []


class _Group(_RemoteGroup):
    name: str | None = None
    processors: Listed[_Processor] = []
    funnels: Listed[_Component] = []
    connections: Listed[_Connection] = []
    remote_process_groups: Listed[_RemoteGroup] = []
    process_groups: Listed["_Group"] = []

    def walk(self) -> Iterator["_Group"]:
        yield self
        for group in self.process_groups:
            yield from group.walk()


class _Flow(_Part):
    root: _Group = Field(validation_alias=AliasChoices("flowContents", "rootGroup"))


def read(document: dict[str, Any], name: str) -> StepGraph:
    if "flowContents" not in document and "rootGroup" not in document:
        raise InputError("This JSON is neither a dbt manifest (no 'nodes') nor a NiFi flow (no 'flowContents').")
    root = shaped(_Flow, document, "NiFi flow").root
    groups = list(root.walk())
    processors = {processor.identifier: processor for group in groups for processor in group.processors}
    check_count(len(processors), "processors", "Download a smaller process group.")
    uses = Counter(processor.name for processor in processors.values())
    names = {
        processor.identifier: processor.name or "processor"
        if uses[processor.name] == 1 or group is root
        else f"{group.name}/{processor.name}"
        for group in groups
        for processor in group.processors
    }
    junctions = {part.identifier for group in groups for part in group.input_ports + group.output_ports + group.funnels}
    remote = {
        port.identifier: port.name or "port"
        for group in groups
        for other in group.remote_process_groups
        for port in other.input_ports + other.output_ports
    }
    known = {*processors, *junctions, *remote}
    connections, broken = [], []
    for connection in (connection for group in groups for connection in group.connections):
        if connection.source.id in known and connection.destination.id in known:
            connections.append(connection)
        else:
            broken.append(_describe(connection))
    check_links(len(connections))

    hops, loops = _hops(processors, connections)
    fed = {hop.target for hop in hops if hop.target != hop.source}
    steps = {key: _step(names[key], processor, key in fed) for key, processor in processors.items()}
    disabled = (tidy(names[key]) for key, processor in processors.items() if processor.scheduled_state == "DISABLED")
    notes = [
        *listed("Loops among ports and funnels, cut", loops),
        *listed("Connections to or from a component that is missing from the file", broken),
        *listed("Disabled in NiFi, but simulated as running", disabled),
        *listed("Remote ports, where records enter or leave this flow", map(tidy, remote.values())),
    ]
    if junctions:
        notes.append(f"Ports and funnels ({len(junctions):,}) were replaced by the connections they stand for.")
    return StepGraph(root.name or name, steps, hops, notes)


def _step(name: str, processor: _Processor, fed: bool) -> Step:
    """A run schedule is the best guess at a pace, but only a guess: one run may handle many FlowFiles."""
    threads = processor.concurrently_schedulable_task_count
    match = _PERIOD.fullmatch((processor.scheduling_period or "").strip().lower())
    period = float(match[1]) * _UNIT_SECONDS[match[2]] if match else 0
    rate = (threads or 1) / period if period > ASSUMED_SECONDS else ASSUMED_RATE
    return Step(
        name,
        max(period, ASSUMED_SECONDS) if fed else ASSUMED_SECONDS,
        {"rate": rate, "assumed": ["rate"]},
        threads,
        changes_count=bool(_CHANGES_COUNT.search(processor.type[-200:])),
    )


def _hops(processors: dict[str, _Processor], connections: list[_Connection]) -> tuple[list[Hop], list[str]]:
    """Hops from processor to processor, straight through ports and funnels, and the loops cut among those."""
    leaving = defaultdict(list)
    for connection in connections:
        leaving[connection.source.id].append(connection)
    junctions = nx.DiGraph()
    junctions.add_nodes_from(c.destination.id for c in connections if c.destination.id not in processors)
    inner = {(c.source.id, c.destination.id): c for c in connections if c.source.id in junctions}
    junctions.add_edges_from(ends for ends in inner if ends[1] in junctions)
    loops = dict.fromkeys(cut_loops(junctions))

    # For each junction, the processors that it leads to, with the sizes of the last queues on the way.
    reach: dict[str, list[tuple[str | None, int | None]]] = {}
    links = 0

    def ends_of(connection: _Connection) -> list[tuple[str | None, int | None]]:
        nonlocal links
        target = connection.destination.id
        ends = reach.get(target) or [(target, connection.back_pressure_object_threshold)]
        links += len(ends)
        check_links(links)
        return ends

    for key in reversed(list(nx.topological_sort(junctions))):
        onward = [connection for connection in leaving[key] if (key, connection.destination.id) not in loops]
        reach[key] = [end for connection in onward for end in ends_of(connection)] or [(None, None)]

    hops = []
    for key, processor in processors.items():
        hops += [Hop(key, None, _outlet(name)) for name in processor.auto_terminated_relationships or []]
        for connection in leaving[key]:
            # Connections that share a relationship each get a clone of the FlowFile.
            for name in connection.selected_relationships or [""]:
                hops += [Hop(key, target, _outlet(name), capacity) for target, capacity in ends_of(connection)]
    return hops, [_describe(inner[ends]) for ends in loops]


def _outlet(relationship: str) -> Outlet:
    if relationship.lower() == "original":  # sent on as well as what was made from it
        return Outlet(relationship, "always")
    return Outlet(relationship, "error" if _ERROR_RELATIONSHIP.search(relationship) else "choice")


def _describe(connection: _Connection) -> str:
    return arrow(connection.source.name or "unnamed", connection.destination.name or "unnamed")
