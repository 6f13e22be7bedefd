"""A shape as index arrays.

Records wait in buffers: one for a node whose outputs compete, one for each output of a node that copies or routes,
and one for each input of a join. A door is where loading into a bounded node waits: the whole node has one, except
that each input of a join has its own.
"""

from collections import Counter
from functools import lru_cache
from graphlib import TopologicalSorter

import numpy as np

from etlviz.engine.flow.groups import Groups, column, indices
from etlviz.engine.flow.shape import Shape


class Network:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        nodes, stages = shape.nodes, shape.stages
        self.inputs: list[list[int]] = [[] for _ in nodes]
        self.outputs: list[list[int]] = [[] for _ in nodes]
        for i, stage in enumerate(stages):
            self.outputs[stage.source].append(i)
            self.inputs[stage.target].append(i)
        self.into = Groups((stage.target for stage in stages), len(nodes))
        self.out_of = Groups((stage.source for stage in stages), len(nodes))
        self.pipelines = Groups((stage.pipeline for stage in stages), stages[-1].pipeline + 1)
        self.phases = Groups((i for i, stage in enumerate(stages) for _ in stage.phases), len(stages))
        self.first_stages = np.unique(self.pipelines.of, return_index=True)[1]
        self.last_stages = np.append(self.first_stages[1:], len(stages)) - 1
        self.first_phases = indices(stage.phases[0] for stage in stages)
        self.targets = indices(i for i, outputs in enumerate(self.outputs) if not outputs)
        self._order_nodes()
        self._place_buffers()
        self._place_doors()
        self._place_gates()
        self._place_limits()

    def _order_nodes(self) -> None:
        stages = self.shape.stages
        upstream = {node: [stages[i].source for i in inputs] for node, inputs in enumerate(self.inputs)}
        self.order = list(TopologicalSorter(upstream).static_order())
        depths = [0] * len(self.order)
        for node in self.order:
            depths[node] = max((depths[before] + 1 for before in upstream[node]), default=0)
        self.depth = max(depths)

    def _place_buffers(self) -> None:
        nodes, stages = self.shape.nodes, self.shape.stages
        owners = [(stage.source, -1 if nodes[stage.source].split == "compete" else i) for i, stage in enumerate(stages)]
        numbers = {owner: number for number, owner in enumerate(dict.fromkeys(owners))}
        self.readers = Groups((numbers[owner] for owner in owners), len(numbers))
        self.backlogs = Groups((node for node, _ in numbers), len(nodes))
        self.joining = indices(i for i, stage in enumerate(stages) if nodes[stage.target].joins)
        self.unmatched = Groups(self.into.of[self.joining], len(nodes))
        self.buffer_count = len(numbers) + len(self.joining)
        self.joins = column(node.joins for node in nodes)
        self.passes = column(not stage.is_reference for stage in stages)
        readers = Counter(self.readers.of)
        self.rivals = indices(i for i, buffer in enumerate(self.readers.of) if readers[buffer] > 1)
        self.rivals_for = Groups(self.readers.of[self.rivals], len(numbers))

    def _place_doors(self) -> None:
        """A door is shut while any of its gauges, a backlog plus the input's own unmatched records, is at capacity."""
        nodes, stages = self.shape.nodes, self.shape.stages
        own_buffer = {stage: len(self.backlogs) + i for i, stage in enumerate(self.joining.tolist())}
        self.loaders = indices(i for i, s in enumerate(stages) if nodes[s.target].bounded and not s.is_reference)
        owners = [(stages[i].target, own_buffer.get(i, -1)) for i in self.loaders.tolist()]
        doors = {owner: number for number, owner in enumerate(dict.fromkeys(owners))}
        self.doors = Groups((doors[owner] for owner in owners), len(doors))
        self.has_shared_door = len(doors) < len(owners)
        gauges = [
            (door, backlog, own)
            for (node, own), door in doors.items()
            for backlog in dict.fromkeys(self.readers.of[self.outputs[node]])
        ]
        self.gauges = Groups((door for door, _, _ in gauges), len(doors))
        self.gauge_backlog = indices(backlog for _, backlog, _ in gauges)
        self.gauge_node = self.backlogs.of[self.gauge_backlog]
        self.join_gauges = indices(i for i, (_, _, own) in enumerate(gauges) if own >= 0)
        self.gauge_unmatched = indices(own for _, _, own in gauges if own >= 0)

    def _place_gates(self) -> None:
        nodes, stages = self.shape.nodes, self.shape.stages
        self.holds = column(node.holds for node in nodes)
        self.awaited = column(stage.is_awaited for stage in stages)
        self.keeps_back = self.into.any(self.awaited) & column(not outputs for outputs in self.outputs)
        waits = [(i, parent) for i, stage in enumerate(stages) for parent in stage.after]
        self.waiters = Groups((i for i, _ in waits), len(stages))
        self.waited_for = self.last_stages[indices(parent for _, parent in waits)]

    def _place_limits(self) -> None:
        """A use is one phase in one limit. A member is one stage in one limit, with all its uses."""
        limits = self.shape.limits
        uses = [(number, phase) for number, limit in enumerate(limits) for phase in limit.phases]
        owners = [(number, int(self.phases.of[phase])) for number, phase in uses]
        members = {owner: number for number, owner in enumerate(dict.fromkeys(owners))}
        self.uses = Groups((members[owner] for owner in owners), len(members))
        self.use_phase = indices(phase for _, phase in uses)
        self.use_counts_threads = column(limits[number].counts_threads for number, _ in uses)
        self.limits = Groups((number for number, _ in members), len(limits))
        self.members = Groups((stage for _, stage in members), len(self.shape.stages))
        last_limited = {self.phases.of[phase]: phase for phase in sorted(self.use_phase)}
        self.behind_limit = column(i <= last_limited.get(stage, -1) for i, stage in enumerate(self.phases.of))


@lru_cache(maxsize=32)
def network_of(shape: Shape) -> Network:
    return Network(shape)
