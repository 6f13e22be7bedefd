"""A batch of lanes, advanced from event to event.

Between events every rate is constant, so a step costs the same whether it moves ten records or a trillion. Each
step takes every lane to its own next event.
"""

from collections.abc import Callable, Sequence

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow import work
from etlviz.engine.flow.activity import activity, share_with_work
from etlviz.engine.flow.breakdowns import Breakdowns, is_fallible
from etlviz.engine.flow.buffers import Buffers
from etlviz.engine.flow.calendar import Calendar
from etlviz.engine.flow.endings import Endings
from etlviz.engine.flow.groups import Flags
from etlviz.engine.flow.knots import Knots
from etlviz.engine.flow.ledger import Ledger
from etlviz.engine.flow.network import Network
from etlviz.engine.flow.rates import Conditions, Rates, Solver, even_weights
from etlviz.engine.flow.settings import Settings, by_lane
from etlviz.scenario import Scenario

HOLDS_RECORDS = 0.5  # at this share of its top speed, a stage more likely than not has a record in hand


class Lanes:
    def __init__(self, network: Network, lanes: Sequence[tuple[Scenario, int]]) -> None:
        self.network, self.scenarios = network, [scenario for scenario, _ in lanes]
        calendars = [Calendar(scenario, network.shape, replication) for scenario, replication in lanes]
        self.settings = Settings(network, calendars)
        self.buffers = Buffers(network, self.scenarios)
        self.endings = Endings(network, self.settings, self.buffers)
        self.ledger = Ledger(network, len(lanes))
        self.knots = Knots(network, self.settings, self.buffers)
        self.breakdowns = None
        if any(is_fallible(line) for scenario in self.scenarios for line in scenario.pipelines.values()):
            self.breakdowns = Breakdowns(calendars, by_lane(map(work.blended, self.scenarios)) > 0)
        self.now = self.ledger.now.time
        self.is_active = np.ones(len(lanes), bool)
        self.last_rates = np.zeros_like(self.settings.speed)
        self._end = np.array([scenario.duration or np.inf for scenario in self.scenarios])
        self._warmup = np.array([scenario.warmup_time for scenario in self.scenarios])
        self._last_planned = np.array([calendar.last_planned for calendar in calendars])
        self._even = even_weights(network, self.settings.gain)
        self._if_mended = Solver(network, len(lanes))
        self.shut_in = self._holding = self._stranded = np.zeros(self.last_rates.shape, bool)
        self._steps = 0

    def run(self, report: Callable[[int], None]) -> None:
        self.ledger.move_queues(self.now, self.buffers.queues(), self.buffers.level)
        with np.errstate(all="ignore"):
            while self._step():
                work.check_progress(self.network, self._steps, self.knots.sweeps)
                report(self._steps)

    def conditions(self, ceiling: Array, arrivals: Array) -> Conditions:
        settings, buffers = self.settings, self.buffers
        return Conditions(
            ceiling, settings.gain, arrivals, buffers.share, buffers.waiting, buffers.full(self.endings.closed_joins),
            settings.cost, settings.allowed, *self._even, settings.limit_weight,
        )  # fmt: skip

    def _step(self) -> bool:
        network, settings, buffers, endings = self.network, self.settings, self.buffers, self.endings
        settings.advance(np.where(self.is_active & (self.now < self._end), self.now, -1))
        running = self._running()
        self._note_the_moment(running)
        if not self.is_active.any():
            return False
        given = self.conditions(settings.speed * running * (endings.open & self.is_active), settings.arrivals)
        self.rates = self.knots.solve(given, lambda rates: buffers.time_to_bound(self._slopes(rates)))
        self.last_rates = np.where(self.is_active, self.rates.rate, self.last_rates)
        doing = activity(network, settings, given, self.rates, running, endings.open, self.knots.blocked, self.shut_in)
        is_let_out = (self.shut_in & ~doing.shut_in & ~self._has_backlog).any(axis=0)  # so it may end at once
        self.shut_in, self._holding = doing.shut_in, doing.effort > HOLDS_RECORDS
        slope = self._slopes(self.rates)

        wait = buffers.time_to_bound(slope)
        if self.breakdowns:
            has_work = share_with_work(network, doing, self._stranded)
            wait = np.minimum(wait, self.breakdowns.set_pace(has_work, settings.in_outage))
        next_end = np.where(is_let_out, self.now, endings.next_end)
        mark = np.minimum(np.where(self.now < self._warmup, self._warmup, self._end), settings.next_change)
        mark = np.minimum(np.minimum(mark, self._end), next_end)
        self._stop_the_stalled(next_end)
        seconds = np.where(self.is_active, np.minimum(wait, mark - self.now), 0)

        self.ledger.add(seconds, settings, self.rates, doing, running)
        self.ledger.down += seconds * (settings.in_outage | (self.breakdowns is not None and self.breakdowns.up == 0))
        if self.breakdowns:
            taken = self.rates.rate[network.first_stages]
            self.breakdowns.advance(seconds, self.is_active, taken, network.pipelines.max(doing.effort))
        buffers.advance(slope, seconds)
        self.ledger.move_queues(seconds, self._queues(), buffers.level)
        self.now[:] = np.where(seconds == mark - self.now, mark, self.now + seconds)
        self._steps += 1
        return True

    @property
    def _has_backlog(self) -> Flags:
        return self.network.readers.spread(self.buffers.waiting)

    def _running(self) -> Array:
        """The share of the time that each stage can work."""
        breakdowns = self.breakdowns.running if self.breakdowns else 1.0
        return self.network.pipelines.spread(~self.settings.in_outage * breakdowns)

    def _slopes(self, rates: Rates) -> Array:
        return self.buffers.slopes(rates, self.settings.gain, self.endings.closed_joins)

    def _queues(self) -> Array:
        return self.buffers.queues() + self.ledger.now.entered * self.endings.keeping_back

    def _note_the_moment(self, running: Array) -> None:
        """End what has run out, and close the lanes that are over."""
        ledger, was_active = self.ledger, self.is_active
        # A rival can empty the pool of a stage that is down or shut in, but the records in its hands have to wait.
        self._stranded = (running == 0) & (self._stranded | (self._holding & self._has_backlog))
        if self.endings.review(self.now, ledger.now.taken, self._stranded | self.shut_in):
            queues = self._queues()  # they jump when a join closes or a target's lookup opens
            ledger.keep(self._steps, was_active & (queues != ledger.now.queue).any(axis=0), was_active)
            ledger.move_queues(np.zeros_like(self.now), queues, self.buffers.level)
        self.is_active = was_active & (self.now < self._end) & ~self.endings.ended.all(axis=0)
        is_warm = self.now == self._warmup
        if is_warm.any():
            ledger.peak[:, is_warm & self.is_active] = ledger.now.queue[:, is_warm & self.is_active]
        ledger.keep(self._steps, was_active, is_warm | ~self.is_active)

    def _stop_the_stalled(self, next_end: Array) -> None:
        """Random load and failures go on in a chain that cannot move, so without a duration it would never end."""
        still = self.is_active & np.isinf(np.minimum(self._end, next_end)) & (self.now >= self._last_planned)
        still &= ~(self._stranded & ~self._has_backlog).any(axis=0)
        if still.any() and (still := still & ~self.rates.rate.any(axis=0)).any():
            if self.breakdowns and self.breakdowns.halted[:, still].any():
                mended = self.settings.speed * (self.endings.open & ~self.knots.locked)
                still &= ~self._if_mended.solve(self.conditions(mended, self.settings.arrivals)).rate.any(axis=0)
            self.ledger.keep(self._steps, still, still)
            self.is_active = self.is_active & ~still
