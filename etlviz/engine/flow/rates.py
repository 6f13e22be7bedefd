"""The rate of every stage, given which buffers are empty and which doors are shut.

A stage runs at its ceiling unless an empty buffer offers less, a shut door accepts less, or a shared limit allows
less. Those bounds depend on the neighbours' rates, so they are applied in turn until nothing changes, starting from
the last answer: most events disturb only a few stages.
"""

from dataclasses import dataclass

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow import turns
from etlviz.engine.flow.groups import Flags, Groups
from etlviz.engine.flow.network import Network

CLOSE = 1e-10
BELOW = 1 - 1e-6  # a rate under this share of a bound is not held by it
LIMIT_ROUNDS = 30


@dataclass(frozen=True)
class Conditions:
    ceiling: Array  # [stage]
    gain: Array  # [stage] records out for each record in
    arrivals: Array  # [node]
    share: Array  # [backlog] of the records entering its node
    waiting: Flags  # [buffer] not empty
    full: Flags  # [gauge]
    cost: Array  # [member] of the limit, for each record into the stage
    allowed: Array  # [limit]
    # Shares at a contended place are in proportion to these rates into the stages.
    take_weight: Array  # [rival]
    give_weight: Array  # [loader]
    limit_weight: Array  # [member]


@dataclass(frozen=True)
class Rates:
    rate: Array  # [stage]
    inflow: Array  # [node] after matching
    offer: Array  # [stage] the most that its source would give it
    room: Array  # [stage] the most that its target would take from it


def even_weights(network: Network, gain: Array) -> tuple[Array, Array]:
    """Take and give weights by which rivals take as many records as each other, and loaders load as many."""
    return np.ones((len(network.rivals), gain.shape[1])), 1 / np.maximum(gain[network.loaders], 1e-30)


def _fair_level(groups: Groups, claims: Array, weights: Array, total: Array) -> Array:
    """Max-min fairness: each row gets its claim or its weight times its group's level, whichever is less."""
    level = total / groups.sum(weights)
    sated = np.zeros(claims.shape, bool)
    while (more := (claims <= weights * groups.spread(level)) & ~sated).any():
        sated |= more
        rest = groups.sum(weights * ~sated)
        level = np.where(rest > 0, (total - groups.sum(np.where(sated, claims, 0))) / rest, np.inf)
    return np.maximum(level, 0)


def _differs(new: Array, old: Array) -> Flags:
    return np.abs(new - old) > CLOSE * new


class _Bounds:
    """What empty buffers offer and shut doors accept, under one set of conditions."""

    def __init__(self, network: Network, given: Conditions) -> None:
        self.network, self.given = network, given
        plenty = np.where(given.waiting, np.inf, 0.0)
        self._backlog, self._unmatched = plenty[: len(network.backlogs)], plenty[len(network.backlogs) :]
        self._passing = given.gain * network.passes
        self.has_rivals = len(network.rivals) > 0 and not given.waiting[network.rivals_for.of].all()
        self.has_shut_door = bool(given.full.any())
        self.unbounded = np.full(given.ceiling.shape, np.inf)

    def inflow(self, rate: Array) -> Array:
        network, out = self.network, rate * self._passing
        pooled = network.into.sum(out) + self.given.arrivals
        if not len(network.joining):
            return pooled
        return np.where(network.joins, network.unmatched.min(out[network.joining] + self._unmatched), pooled)

    def offer(self, inflow: Array, claims: Array) -> Array:
        network, weight = self.network, self.given.take_weight
        supply = network.backlogs.spread(inflow) * self.given.share + self._backlog
        offer = network.readers.spread(supply)
        if self.has_rivals:
            level = _fair_level(network.rivals_for, claims[network.rivals], weight, supply)
            offer[network.rivals] = weight * network.rivals_for.spread(level)
        return offer

    def room(self, rate: Array, inflow: Array, claims: Array) -> Array:
        if not self.has_shut_door:
            return self.unbounded
        network, given = self.network, self.given
        drain, share = network.readers.sum(rate)[network.gauge_backlog], given.share[network.gauge_backlog]
        accepted = drain / share
        if len(joins := network.join_gauges):
            # Matching frees an input's places too, as far as it sends records to other backlogs than this one.
            freed = drain[joins] + (1 - share[joins]) * inflow[network.gauge_node[joins]]
            accepted[joins] = np.where(given.waiting[network.gauge_unmatched], freed, np.fmin(freed, accepted[joins]))
        accepted = network.gauges.min(np.where(given.full, accepted, np.inf))
        gain, room = given.gain[network.loaders], self.unbounded.copy()
        if network.has_shared_door:
            weight = given.give_weight * gain
            level = _fair_level(network.doors, claims[network.loaders] * gain, weight, accepted)
            most = given.give_weight * network.doors.spread(np.where(accepted > 0, level, 0))
        else:
            most = network.doors.spread(accepted) / gain
        room[network.loaders] = np.where(gain > 0, most, np.inf)
        return room


class Solver:
    """Call it under `np.errstate(all="ignore")`: infinity stands for no bound."""

    def __init__(self, network: Network, lanes: int) -> None:
        self._network = network
        unbounded = np.full((len(network.shape.stages), lanes), np.inf)
        self._last = Rates(unbounded, unbounded, unbounded, unbounded)
        self._level = np.full((network.limits.count, lanes), np.inf)
        self._patience = 2 * network.depth + 6
        self.sweeps = 0

    def solve(self, given: Conditions) -> Rates:
        bounds = _Bounds(self._network, given)
        return self._share_limits(bounds) if len(self._network.limits) else self._settle(bounds, given.ceiling)

    def _count_sweep(self) -> None:
        self.sweeps += 1
        turns.pass_if_due()

    def _share_limits(self, bounds: _Bounds) -> Rates:
        """Find each limit's level, at which members held to their weight times it use the limit up."""
        network, given = self._network, bounds.given
        limits, weight, allowed = network.limits, given.limit_weight, given.allowed
        appetite = given.cost * weight
        safe = allowed / limits.sum(appetite * (network.members.spread(given.ceiling) > 0))
        level = np.maximum(self._level, safe)
        level_before = used_before = np.full(level.shape, np.nan)
        for attempt in range(LIMIT_ROUNDS + 1):
            quota = weight * limits.spread(level)
            rates = self._settle(bounds, np.minimum(given.ceiling, network.members.min(quota)))
            rate = network.members.spread(rates.rate)
            used = limits.sum(given.cost * rate)
            slope = limits.sum(appetite * (rate >= quota * (1 - CLOSE)))
            over = used > allowed * (1 + 10 * CLOSE)
            if attempt == LIMIT_ROUNDS or not (off := over | ((slope > 0) & (used < allowed * (1 - 10 * CLOSE)))).any():
                break
            # Members downstream of those that are held follow them, which only a secant can see.
            steeper = np.fmin(np.fmax((used - used_before) / (level - level_before), slope), used / level)
            # A level that holds no member says nothing, so go on from the one that would just hold the first.
            just_held = limits.max(rate / weight) * allowed / used
            better = np.fmax(np.where(slope > 0, level + (allowed - used) / steeper, just_held), safe)
            if attempt == LIMIT_ROUNDS - 1:
                off, better = over, np.maximum(np.where(slope > 0, level - (used - allowed) / slope, safe), safe)
            level_before, used_before, level = level, used, np.where(off, better, level)
        self._level = np.where(slope > 0, level, np.inf)
        return rates

    def _settle(self, bounds: _Bounds, ceiling: Array) -> Rates:
        """Branches that part and meet in a full join can hold each other at any low rate, so those start from above."""
        last = self._last
        looped = bounds.given.full[self._network.join_gauges].any(axis=0)
        if not looped.any():
            self._last = self._relax(bounds, ceiling, np.minimum(last.rate, ceiling), last)
            return self._last
        for _ in range(4):
            start = self._descend(bounds, ceiling, np.where(looped, ceiling, np.minimum(last.rate, ceiling)), last)
            last = self._relax(bounds, ceiling, start, last)
            if not (_differs(last.rate, start) & (last.rate > start) & looped).any():
                break
        self._last = last
        return last

    def _descend(self, bounds: _Bounds, ceiling: Array, rate: Array, last: Rates) -> Array:
        takes, gives = np.minimum(ceiling, last.room), np.minimum(ceiling, last.offer)
        for sweep in range(2 * self._patience + 40):
            if sweep <= self._patience + 40:
                earlier = rate
            inflow = bounds.inflow(rate)
            new = np.minimum(np.minimum(ceiling, bounds.offer(inflow, takes)), bounds.room(rate, inflow, gives))
            self._count_sweep()
            if not _differs(new, rate).any():
                return new
            rate = new
        return np.where(_differs(rate, earlier), 0.0, rate)  # a loop that loses a little each time round runs dry

    def _relax(self, bounds: _Bounds, ceiling: Array, rate: Array, last: Rates) -> Rates:
        takes, gives = np.minimum(ceiling, last.room), np.minimum(ceiling, last.offer)
        is_two_sided = bounds.has_rivals and bounds.has_shut_door
        takes = takes if is_two_sided else ceiling
        for sweep in range(2 * self._patience + 200):
            # Rivals that feed back on each other can swing for ever, unless their claims move only part of the way.
            pace = 1.0 if sweep < self._patience else 0.5 if sweep < self._patience + 60 else 0.2
            inflow = bounds.inflow(rate)
            offer = bounds.offer(inflow, takes)
            new = np.minimum(ceiling, offer)
            is_moving = False
            if bounds.has_shut_door:
                gives, before = new if pace == 1 else gives + pace * (new - gives), gives
                is_moving = pace < 1 and bool(_differs(gives, before).any())
            room = bounds.room(rate, inflow, gives)
            if is_two_sided:
                wanted = np.minimum(ceiling, room)
                is_moving |= bool(_differs(wanted, takes)[self._network.rivals].any())
                takes = wanted if pace == 1 else takes + pace * (wanted - takes)
            new = np.minimum(new, room)
            self._count_sweep()
            if not is_moving and not _differs(new, rate).any():
                break
            rate = new
        return Rates(new, inflow, offer, room)
