"""Tasks that start when all their parents have finished (dbt, Airflow, DVC, Hop workflows), as a scenario.

One record stands for the run. A task takes it from its deepest parent, so that the picture reads from left to right,
and waits for all of its parents with `after`.
"""

from dataclasses import dataclass, field
from typing import Any

import networkx as nx

from etlviz.importers.draft import CONSTANT, Draft, arrow, assume, check_count, check_links, cut_loops, listed, tidy
from etlviz.scenario import InputError, Scenario
from etlviz.scenario.errors import nearest, quoted

ASSUMED_SECONDS = 60.0


@dataclass
class Task:
    name: str
    seconds: float = ASSUMED_SECONDS
    measured: bool = False
    runs: bool = True  # one that does not only hands its parents on to its children


@dataclass
class TaskGraph:
    name: str
    tasks: dict[str, Task]
    edges: list[tuple[str, str]]  # (parent, child), by the keys of `tasks`
    notes: list[str] = field(default_factory=list)
    threads: int | None = None  # how many tasks may run at once

    def scenario(self, only: str | None = None) -> Scenario:
        check_links(len(self.edges))
        graph = nx.DiGraph()
        graph.add_nodes_from(self.tasks)
        graph.add_edges_from(self.edges)
        notes = list(self.notes)
        if only is not None:
            notes.append(self._keep_only(only, graph))
        advice = "Import one task with its parents instead."
        check_count(sum(self.tasks[key].runs for key in graph), "tasks", advice)
        loops = [arrow(self.tasks[parent].name, self.tasks[child].name) for parent, child in cut_loops(graph)]
        draft = self._write(self._parents(graph))
        limits = {}
        if self.threads is not None and self.threads < len(draft.pipelines):
            phases = [f"{name}.transform" for name in draft.pipelines]
            limits[draft.names.claim("tasks at once")] = {"phases": phases, "threads": self.threads}
        return draft.scenario(self.name, listed("Loops cut", loops) + notes, limits=limits)

    def _keep_only(self, name: str, graph: nx.DiGraph) -> str:
        keys = {task.name: key for key, task in self.tasks.items()}
        if name not in keys:
            raise InputError(f"The file has no task named {quoted(name)}.{nearest(name, map(tidy, keys))}")
        others = set(graph) - nx.ancestors(graph, keys[name]) - {keys[name]}
        graph.remove_nodes_from(others)
        return f"Only {tidy(name)} and what it waits for were kept: {len(others):,} other nodes were left out."

    def _parents(self, graph: nx.DiGraph) -> dict[str, list[str]]:
        """Each running task's running parents, in an order where parents come first."""
        parents: dict[str, list[str]] = {}
        links = 0
        for key in nx.topological_sort(graph):
            found = [[parent] if self.tasks[parent].runs else parents[parent] for parent in graph.predecessors(key)]
            links += sum(map(len, found))
            check_links(links)
            parents[key] = list(dict.fromkeys(parent for some in found for parent in some))
        return {key: found for key, found in parents.items() if self.tasks[key].runs}

    def _write(self, parents: dict[str, list[str]]) -> Draft:
        draft = Draft()
        names = {key: draft.names.claim(task.name) for key, task in self.tasks.items() if key in parents}
        start = draft.add_pool("run starts", records=1)
        depth: dict[str, int] = {}
        used: set[str] = set()
        for key, waits_for in parents.items():
            deepest = max(waits_for, key=depth.__getitem__, default=None)
            depth[key] = 0 if deepest is None else depth[deepest] + 1
            source = start if deepest is None else draft.pipelines[names[deepest]]["to"]
            if source in used:
                draft.pools[source]["split"] = "copy"
            used.add(source)
            task = self.tasks[key]
            pipeline: dict[str, Any] = {
                "from": source,
                "to": draft.add_pool(f"{names[key]} done"),
                "after": [names[parent] for parent in waits_for],
                "transform": {"threads": 1, "time": task.seconds, "noise": CONSTANT},
            }
            if not task.measured:
                assume(pipeline, "transform.time")
            draft.pipelines[names[key]] = pipeline
        return draft
