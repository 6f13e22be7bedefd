"""Inputs running out, and the gates that open when they do: sorts, lookups and `after`."""

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow.buffers import Buffers
from etlviz.engine.flow.calendar import arrivals_end
from etlviz.engine.flow.groups import Flags
from etlviz.engine.flow.network import Network
from etlviz.engine.flow.settings import Settings, by_lane
from etlviz.engine.flow.speeds import Steps
from etlviz.engine.flow.steps import passages

NEGLIGIBLE_TAILS = 1e-3  # of the time so far, along the longest path


def _tail(steps: Steps, speed: float, taken: float) -> float:
    """How much longer the last records take to pass a stage than a steady flow allows for."""
    if not taken or not speed:
        return 0.0
    passage = gap = 0.0
    for step, count in zip(steps, passages(steps), strict=True):
        if count:
            together = min(step.lump, max(taken * count, 1))
            passage += together * step.own_time + (step.time - step.own_time) * step.lump
            gap = max(gap, together / count / speed)
    return max(passage - gap, 0.0)


def open_gates(network: Network, ended: Flags, input_over: Flags) -> tuple[Flags, Flags]:
    """The stages that are past their `after`, and those that may take records."""
    released = ~network.waiters.any(~ended[network.waited_for])
    shut = network.into.any(network.awaited & ~ended) | (network.holds & ~input_over)
    return released, released & ~network.out_of.spread(shut)


class Endings:
    def __init__(self, network: Network, settings: Settings, buffers: Buffers) -> None:
        self._network, self._settings, self._buffers = network, settings, buffers
        queues = [0.0] * (len(network.shape.nodes) - network.shape.pools)
        self.arrivals_end = by_lane(
            [*map(arrivals_end, calendar.scenario.pools.values()), *queues] for calendar in settings.calendars
        )
        self.ends_at = np.full(settings.speed.shape, np.inf)
        self.ended = np.zeros(settings.speed.shape, bool)
        self.closed_joins = np.zeros(self.arrivals_end.shape, bool)
        self._arriving = self._can_end = self.closed_joins
        self._is_stale = True

    @property
    def next_end(self) -> Array:
        return np.where(self.ended, np.inf, self.ends_at).min(axis=0)

    def review(self, now: Array, taken: Array, stranded: Flags) -> bool:
        """End what has run out, unless it is `stranded` with records in hand. Tells whether any gate may have moved."""
        network, has_moved = self._network, False
        arriving = self.arrivals_end > now
        self._is_stale |= not np.array_equal(arriving, self._arriving)
        self._arriving = arriving
        while True:
            if (ending := (self.ends_at <= now) & ~self.ended).any():
                self.ended |= ending
                self._is_stale = True
            if len(network.joining):
                self._close_joins()
            if self._is_stale:
                self._find_gates()
                has_moved = True
            dry = self._can_end & ~network.readers.spread(self._buffers.waiting) & np.isinf(self.ends_at) & ~stranded
            if not dry.any():
                return has_moved
            for stage, lane in np.argwhere(dry).tolist():
                tail = _tail(self._settings.steps[lane][stage], self._settings.speed[stage, lane], taken[stage, lane])
                self.ends_at[stage, lane] = now[lane] + tail * (tail * network.depth > NEGLIGIBLE_TAILS * now[lane])

    def _close_joins(self) -> None:
        network, unmatched = self._network, self._buffers.unmatched
        if (used_up := self.ended[network.joining] & (unmatched == 0) & ~self._closed_inputs()).any():
            self.closed_joins = self.closed_joins | network.unmatched.any(used_up)
            unmatched[self._closed_inputs()] = 0
            self._is_stale = True

    def _closed_inputs(self) -> Flags:
        return self._network.unmatched.spread(self.closed_joins)

    def _find_gates(self) -> None:
        network = self._network
        feeding = network.into.any((network.passes | network.awaited) & ~self.ended) | self._arriving
        self.input_over = np.where(network.joins, self.closed_joins, ~feeding)
        released, self.open = open_gates(network, self.ended, self.input_over)
        self.keeping_back = network.keeps_back & network.into.any(network.awaited & ~self.ended)
        self._can_end = released & network.out_of.spread(self.input_over)
        self._is_stale = False
