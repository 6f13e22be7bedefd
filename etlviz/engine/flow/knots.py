"""Stages that affect each other record by record: through a tight pool, by competing, or under a shared limit.

Steady flows miss what such a knot loses to blocking and how it really shares out. So in each situation that it meets,
it is cut out and tried in a short run, and the rates are solved again with what that showed.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from etlviz.engine.flow.buffers import Buffers
from etlviz.engine.flow.groups import Groups, column
from etlviz.engine.flow.ledger import BELOW
from etlviz.engine.flow.network import Network
from etlviz.engine.flow.rates import Conditions, Rates, Solver
from etlviz.engine.flow.settings import Settings
from etlviz.engine.flow.trials import Cutting, Finding, Line, Quota, Tight, find

MOST_STAGES = 24  # a larger knot is tried in pieces
SITUATIONS = 120  # that one lane may have tried, and three more for each knot


@dataclass
class Knot:
    stages: list[int] = field(default_factory=list)
    nodes: list[int] = field(default_factory=list)  # tight ones
    limits: list[int] = field(default_factory=list)


class _Tangle:
    """A network's knots, and the contended places that lie wholly inside one."""

    def __init__(self, network: Network) -> None:
        shape = network.shape
        self._groups = [[stage] for stage in range(len(shape.stages))]
        self.is_whole = True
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
        # One stage alone is a knot only if its own phases share threads.
        alone = {
            stages[0]
            for limit, stages in zip(shape.limits, members, strict=True)
            if limit.counts_threads and stages[:1]
        }
        knots = {
            group[0]: Knot(sorted(group))
            for stage, group in enumerate(self._groups)
            if len(group) > 1 or (stage in alone and len(shape.stages[stage].phases) > 1)
        }
        for node in tight:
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
            self.is_whole = False
            return False
        for stage in joined:
            self._groups[stage] = joined
        return True


_tangle_of = lru_cache(maxsize=32)(_Tangle)


def _rounded(rate: float) -> float:
    return float(f"{rate:.3g}")


class Knots:
    def __init__(self, network: Network, settings: Settings, buffers: Buffers) -> None:
        self._network, self._settings, self._buffers = network, settings, buffers
        self._tangle, lanes = _tangle_of(network), len(settings.calendars)
        self._solver = Solver(network, lanes)
        self._door_of = dict(zip(network.loaders.tolist(), network.doors.of.tolist(), strict=True))
        self._seen = np.full((5, *settings.speed.shape), np.nan)
        # NaN where nothing was found
        self._most, self._pace, self._weight = np.full((3, *settings.speed.shape), np.nan)
        self._tried: list[set[Cutting]] = [set() for _ in range(lanes)]
        self.is_rough = np.full(lanes, not self._tangle.is_whole)

    def refine(self, given: Conditions, rough: Rates) -> tuple[Conditions, Rates]:
        tangle, network = self._tangle, self._network
        if not tangle.knots:
            return given, rough
        backlog = network.readers.spread(given.waiting)
        supply = np.where(backlog, np.inf, network.out_of.spread(rough.inflow) * network.readers.spread(given.share))
        held = rough.room < np.minimum(given.ceiling, rough.offer) * BELOW
        allowed = network.members.sum(network.limits.spread(given.allowed))
        seen = np.stack([rough.rate, supply, held, self._settings.speed, allowed])
        changed = tangle.of.any(~np.isclose(seen, self._seen, rtol=1e-7, atol=0).all(axis=0))[:-1]
        self._seen = seen
        for number, lane in np.argwhere(changed).tolist():
            self._try(tangle.knots[number], lane, *seen[:3, :, lane])
        if np.isnan(self._pace).all():
            return given, rough

        def chosen(found: np.ndarray, is_inside: np.ndarray, even: np.ndarray) -> np.ndarray:
            return np.where(is_inside & (found > 0), found, even)

        refined = replace(
            given,
            ceiling=given.ceiling * np.fmin(self._most / self._settings.speed, 1),
            take_weight=chosen(self._pace[network.rivals], tangle.takes, given.take_weight),
            give_weight=chosen(self._weight[network.loaders], tangle.gives, given.give_weight),
            limit_weight=chosen(network.members.spread(self._weight), tangle.limits, given.limit_weight),
        )
        return refined, self._solver.solve(refined)

    def _try(self, knot: Knot, lane: int, rate: np.ndarray, supply: np.ndarray, held: np.ndarray) -> None:
        for found in (self._most, self._pace, self._weight):
            found[knot.stages, lane] = np.nan
        if not (live := [stage for stage in knot.stages if rate[stage] > 0]):
            return
        cutting = self._cut(knot, lane, live, rate, supply, held)
        if not cutting.is_worth_trying:
            return
        tried, findings = self._tried[lane], None
        if cutting in tried or len(tried) < SITUATIONS + 3 * len(self._tangle.knots):
            tried.add(cutting)
            findings = find(cutting, tuple(self._settings.speed[live, lane].tolist()), len(self._tangle.knots))
        if findings is None:
            self.is_rough[lane] = True
            return
        finding: Finding
        for stage, finding in zip(live, findings, strict=True):
            self._most[stage, lane], self._pace[stage, lane], self._weight[stage, lane] = finding

    def _is_inside(self, node: int, live: list[int]) -> bool:
        """Whether records pass through this tight node without end, given the stages that are moving."""
        network, kind = self._network, self._network.shape.nodes[node]
        inputs = [stage in live for stage in network.inputs[node] if network.passes[stage, 0]]
        outputs = [
            stage in live for stage in network.outputs[node] if self._buffers.share[network.readers.of[stage]].any()
        ]
        return (all if kind.joins else any)(inputs) and (any if kind.split == "compete" else all)(outputs)

    def _cut(
        self, knot: Knot, lane: int, live: list[int], rate: np.ndarray, supply: np.ndarray, held: np.ndarray
    ) -> Cutting:
        network, settings, buffers = self._network, self._settings, self._buffers
        shape = network.shape
        inside = {node: f"pool{place}" for place, node in enumerate(knot.nodes) if self._is_inside(node, live)}
        shut = {self._door_of[stage] for stage in live if held[stage]}
        lines, supplies = [], {}
        drains: Counter[str] = Counter()
        for stage in live:
            own, buffer = shape.stages[stage], int(network.readers.of[stage])
            source, target = inside.get(own.source, f"in{buffer}"), "out"
            if own.source not in inside:
                supplies[source] = _rounded(supply[stage])
            if own.target in inside and not own.is_reference:
                target = inside[own.target]
            elif self._door_of.get(stage) in shut:
                target = f"door{self._door_of[stage]}"
                drains[target] += rate[stage] * settings.gain[stage, lane]  # type: ignore[assignment]
            routed = own.source in inside and shape.nodes[own.source].split == "route"
            share = float(buffers.share[buffer, lane]) if routed else None
            lines.append(Line(f"stage{knot.stages.index(stage)}", settings.steps[lane][stage], source, target, share))
        phases = {
            phase: f"{line.name}.{step.kind}"
            for stage, line in zip(live, lines, strict=True)
            for phase, step in zip(shape.stages[stage].phases, line.steps, strict=True)
        }
        quotas = [
            Quota(limit.counts_threads, float(settings.allowed[number, lane]), names)
            for number, limit in ((number, shape.limits[number]) for number in knot.limits)
            if (names := tuple(phases[phase] for phase in limit.phases if phase in phases))
        ]
        pools = [
            Tight(name, int(buffers.capacity[node, lane]), shape.nodes[node].split, shape.nodes[node].joins)
            for node, name in inside.items()
        ]
        doors = tuple((name, _rounded(total)) for name, total in drains.items() if total)
        lines = [
            line if line.target in inside.values() or drains[line.target] else line._replace(target="out")
            for line in lines
        ]
        return Cutting(tuple(lines), tuple(pools), tuple(quotas), tuple(supplies.items()), doors)
