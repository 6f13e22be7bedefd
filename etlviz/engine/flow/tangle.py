"""Which stages affect each other record by record: through a tight pool, by competing, or under a shared limit."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from etlviz.engine.flow.groups import Groups, column
from etlviz.engine.flow.network import Network

MOST_STAGES = 24  # a larger knot is tried in pieces


@dataclass
class Knot:
    stages: list[int] = field(default_factory=list)
    nodes: list[int] = field(default_factory=list)  # that may lie inside it, from upstream to downstream
    limits: list[int] = field(default_factory=list)


class Tangle:
    """A network's knots, and the contended places that lie wholly inside one."""

    def __init__(self, network: Network) -> None:
        shape = network.shape
        self._groups = [[stage] for stage in range(len(shape.stages))]
        self._fits = True
        loaders = [[stage for stage in inputs if not shape.stages[stage].is_reference] for inputs in network.inputs]
        members = [sorted({int(network.phases.of[phase]) for phase in limit.phases}) for limit in shape.limits]
        tight = [i for i in network.order if shape.nodes[i].tight and self._tie(loaders[i] + network.outputs[i])]
        takes = [
            node.split == "compete" and not node.preloaded and self._tie(outputs)
            for node, outputs in zip(shape.nodes, network.outputs, strict=True)
        ]
        gives = [
            node.bounded and not node.joins and self._tie(own) for node, own in zip(shape.nodes, loaders, strict=True)
        ]
        limits = [bool(stages) and self._tie(stages) for stages in members]
        self.is_whole = self._fits
        # How rivals share out depends on how evenly their records come, so a small chain tries them with their feeders.
        fed = [
            node
            for node, kind in enumerate(shape.nodes)
            if len(shape.stages) <= 2 * MOST_STAGES
            and takes[node]
            and len(network.outputs[node]) > 1
            and not kind.joins
            if loaders[node] and self._tie(loaders[node] + network.outputs[node])
        ]
        # One stage alone is a knot only if its phases meet in a limit, or may block while they share threads.
        alone = {
            stages[0]
            for limit, stages in zip(shape.limits, members, strict=True)
            if stages and (limit.counts_threads or len(limit.phases) > 1)
        }
        knots = {
            group[0]: Knot(sorted(group))
            for stage, group in enumerate(self._groups)
            if len(group) > 1 or (stage in alone and len(shape.stages[stage].phases) > 1)
        }
        # What one member of a knot passes to another changes with the knot's own pace, so that pool is tried with it.
        between = [
            node
            for node, kind in enumerate(shape.nodes)
            if loaders[node] and network.outputs[node] and not kind.joins
            if len({self._groups[stage][0] for stage in loaders[node] + network.outputs[node]}) == 1
        ]
        for node in filter({*tight, *fed, *between}.__contains__, network.order):
            knots.get(self._groups[network.outputs[node][0]][0], Knot()).nodes.append(node)
        for number in np.flatnonzero(limits).tolist():
            knots.get(self._groups[members[number][0]][0], Knot()).limits.append(number)
        self.knots = list(knots.values())
        number_of = {stage: number for number, knot in enumerate(self.knots) for stage in knot.stages}
        self.of = Groups((number_of.get(i, len(knots)) for i in range(len(shape.stages))), len(knots) + 1)
        self.takes = column(takes[node] for node in network.out_of.of[network.rivals])
        self.gives = column(gives[node] for node in network.into.of[network.loaders])
        self.limits = column(limits[number] for number in network.limits.of)

    def _tie(self, stages: list[int]) -> bool:
        groups = {self._groups[stage][0]: self._groups[stage] for stage in stages}
        joined = [stage for group in groups.values() for stage in group]
        if len(joined) > MOST_STAGES:
            self._fits = False
            return False
        for stage in joined:
            self._groups[stage] = joined
        return True


tangle_of = lru_cache(maxsize=32)(Tangle)
