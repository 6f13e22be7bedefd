"""Rates that allow for knots.

Steady flows miss what a knot loses to blocking and how it really shares out. So in each situation that it meets, it
is cut out and tried in a short run, and the rates are solved again with what that showed.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow import work
from etlviz.engine.flow.buffers import Buffers
from etlviz.engine.flow.groups import Flags
from etlviz.engine.flow.network import Network
from etlviz.engine.flow.rates import BELOW, Conditions, Rates, Solver
from etlviz.engine.flow.settings import Settings
from etlviz.engine.flow.tangle import Knot, tangle_of
from etlviz.engine.flow.trials import Cutting, Inner, Line, Quota, find
from etlviz.scenario import Scenario

RUN_EVENTS, FEWEST_RUN_EVENTS, ALL_RUNS_EVENTS = 1_500_000, 100_000, 8_000_000
SITUATIONS = 120  # that one lane may have tried, and three more for each knot
MOST_VISITS = 3
FEW_KNOTS = 3
FLEETING = 0.002  # of a run with more knots than that may pass on earlier findings, as while its pools first fill


def _run_events(scenario: Scenario, knots: int) -> int:
    """Runs get shorter where many will be needed."""
    rates = max(len(pool.rate_steps) for pool in scenario.pools.values())
    phases, lines = scenario.phases.values(), scenario.pipelines.values()
    switches = sum(bool(line.failures or line.outages or line.recovery_points) for line in lines)
    switches += sum(phase.background is not None for phase in phases)
    runs = knots * (rates + sum(len(phase.thread_steps) - 1 for phase in phases)) * (1 + switches)
    return min(max(ALL_RUNS_EVENTS >> runs.bit_length(), FEWEST_RUN_EVENTS), RUN_EVENTS)


def _rounded(rate: float) -> float:
    return float(f"{rate:.3g}")


def _where_found(found: Array, is_inside: Flags, even: Array) -> Array:
    return np.where(is_inside & (found > 0), found, even)


class Knots:
    def __init__(self, network: Network, settings: Settings, buffers: Buffers) -> None:
        self._network, self._settings, self._buffers = network, settings, buffers
        self._tangle, lanes = tangle_of(network), len(settings.calendars)
        self._rough_solver, self._solver = Solver(network, lanes), Solver(network, lanes)
        self._door_of = dict(zip(network.loaders.tolist(), network.doors.of.tolist(), strict=True))
        self._seen = np.full((5, *settings.speed.shape), np.nan)
        self._found = np.full((3, *settings.speed.shape), np.nan)  # each stage's most, rate and weight
        self.blocked = np.full(settings.threads.shape, np.nan)
        self._tried: list[set[Cutting]] = [set() for _ in range(lanes)]
        self._visits: list[dict[int, list[Cutting]]] = [{} for _ in range(lanes)]  # by knot, under these ceilings
        self._outside = np.zeros((1, lanes))
        self._events = [_run_events(calendar.scenario, len(self._tangle.knots)) for calendar in settings.calendars]
        self._grace = np.zeros(lanes)
        if len(self._tangle.knots) > FEW_KNOTS:
            self._grace += [FLEETING * max(work.working_times(calendar.scenario)) for calendar in settings.calendars]
        self.is_rough = np.full(lanes, not self._tangle.is_whole)
        self.locked = np.zeros(settings.speed.shape, bool)  # stages that a short run found stalled

    @property
    def sweeps(self) -> int:
        return self._rough_solver.sweeps + self._solver.sweeps

    def solve(self, given: Conditions, lifetime: Callable[[Rates], Array]) -> Rates:
        """`lifetime` tells how long rates can hold at most."""
        if not self._tangle.knots:
            return self._solver.solve(given)
        is_due = np.ones(len(self._grace), bool)
        if self._grace.any():
            rates = self._solver.solve(self._refined(given))
            is_due = (seconds := lifetime(rates)) >= self._grace
            self._grace -= np.where(is_due, 0, seconds)
            if not is_due.any():
                return rates
        rough = self._rough_solver.solve(given)
        self._look_again(given, rough, is_due)
        if np.isnan(self._found).all() and not self.locked.any():
            return rough
        return self._solver.solve(self._refined(given))

    def _refined(self, given: Conditions) -> Conditions:
        network, tangle, (most, rate, weight) = self._network, self._tangle, self._found
        return replace(
            given,
            ceiling=given.ceiling * np.fmin(most / self._settings.speed, 1) * ~self.locked,
            take_weight=_where_found(rate[network.rivals], tangle.takes, given.take_weight),
            give_weight=_where_found(weight[network.loaders], tangle.gives, given.give_weight),
            limit_weight=_where_found(network.members.spread(weight), tangle.limits, given.limit_weight),
        )

    def _look_again(self, given: Conditions, rough: Rates, is_due: Flags) -> None:
        """Try the knots whose situation has changed."""
        network = self._network
        backlog = network.readers.spread(given.waiting)
        supply = np.where(backlog, np.inf, network.out_of.spread(rough.inflow) * network.readers.spread(given.share))
        held = rough.room < np.minimum(given.ceiling, rough.offer) * BELOW
        allowed = network.members.sum(network.limits.spread(given.allowed))
        seen = np.stack([rough.rate, supply, held, self._settings.speed, allowed])
        same = (seen == self._seen) | (np.abs(seen - self._seen) < 1e-7 * np.minimum(seen, self._seen))
        changed = self._tangle.of.any(~same.all(axis=0))[:-1] & is_due
        self._seen = np.where(is_due, seen, self._seen)
        outside = np.concatenate([given.ceiling, given.arrivals, given.allowed])
        for lane in np.flatnonzero((outside != self._outside).any(axis=0) & is_due).tolist():
            self._visits[lane].clear()
        self._outside = np.where(is_due, outside, self._outside)
        for number, lane in np.argwhere(changed).tolist():
            knot, visits = self._tangle.knots[number], self._visits[lane].setdefault(number, [])
            # Findings can tip a pool one way, and those for the new situation tip it back. The last ones then stay.
            if not visits or visits.count(visits[-1]) < MOST_VISITS:
                live = [stage for stage in knot.stages if rough.rate[stage, lane] > 0]
                cutting = self._cut(knot, lane, live, *seen[:3, :, lane])
                if visits[-1:] != [cutting]:
                    visits.append(cutting)
                    self._try(cutting, knot, lane, live)

    def _try(self, cutting: Cutting, knot: Knot, lane: int, live: list[int]) -> None:
        stages = self._network.shape.stages
        self._found[:, knot.stages, lane] = np.nan
        self.blocked[[phase for stage in knot.stages for phase in stages[stage].phases], lane] = np.nan
        if not cutting.is_worth_trying:
            return
        tried, findings = self._tried[lane], None
        if cutting in tried or len(tried) < SITUATIONS + 3 * len(self._tangle.knots):
            tried.add(cutting)
            findings = find(cutting, tuple(self._settings.speed[live, lane].tolist()), self._events[lane])
        if findings is None:
            self.is_rough[lane] = True
        else:
            for stage, found in zip(live, findings, strict=True):
                self._found[:, stage, lane] = found.most, found.rate, found.weight
                self.blocked[stages[stage].phases, lane] = found.blocked or np.nan
                self.locked[stage, lane] |= found.most == 0

    def _is_inside(self, node: int, lane: int, live: list[int], supply: Array) -> bool:
        """Whether records pass through this node without end or backlog, given the stages that are moving."""
        network, kind, shares = self._network, self._network.shape.nodes[node], self._buffers.share[:, lane]
        readers = network.outputs[node]
        if not kind.tight and (np.isinf(supply[readers]).any() or self._settings.arrivals[node, lane]):
            return False
        inputs = [stage in live for stage in network.inputs[node] if network.passes[stage, 0]]
        outputs = [stage in live for stage in readers if shares[network.readers.of[stage]]]
        return (all if kind.joins else any)(inputs) and (any if kind.split == "compete" else all)(outputs)

    def _cut(self, knot: Knot, lane: int, live: list[int], rate: Array, supply: Array, held: Array) -> Cutting:
        network, settings, buffers, shape = self._network, self._settings, self._buffers, self._network.shape
        inside = {
            node: f"pool{place}" for place, node in enumerate(knot.nodes) if self._is_inside(node, lane, live, supply)
        }
        shut = {self._door_of[stage] for stage in live if held[stage]}
        lines, supplies = [], {}
        drains: dict[str, float] = {}
        for stage in live:
            own, buffer = shape.stages[stage], int(network.readers.of[stage])
            source, target = inside.get(own.source, f"in{buffer}"), "out"
            if own.source not in inside:
                supplies[source] = _rounded(supply[stage])
            if own.target in inside and not own.is_reference:
                target = inside[own.target]
            elif self._door_of.get(stage) in shut and (loaded := rate[stage] * settings.gain[stage, lane]):
                target = f"door{self._door_of[stage]}"
                drains[target] = drains.get(target, 0) + loaded
            routed = own.source in inside and shape.nodes[own.source].split == "route"
            share = float(buffers.share[buffer, lane]) if routed else None
            lines.append(Line(f"stage{knot.stages.index(stage)}", settings.steps[lane][stage], source, target, share))
        phases = {
            phase: f"{line.name}.{step.kind}"
            for stage, line in zip(live, lines, strict=True)
            for phase, step in zip(shape.stages[stage].phases, line.steps, strict=True)
        }
        quotas = [
            Quota(shape.limits[number].counts_threads, float(settings.allowed[number, lane]), names)
            for number in knot.limits
            if (names := tuple(phases[phase] for phase in shape.limits[number].phases if phase in phases))
        ]
        pools = [
            Inner(name, int(buffers.capacity[node, lane]) if kind.tight else None, kind.split, kind.joins)
            for node, name in inside.items()
            for kind in [shape.nodes[node]]
        ]
        doors = tuple((name, _rounded(total)) for name, total in drains.items())
        return Cutting(tuple(lines), tuple(pools), tuple(quotas), tuple(supplies.items()), doors)
