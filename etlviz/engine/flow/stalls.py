"""Which pools hold records that can never move again."""

import numpy as np

from etlviz.engine.flow.endings import open_gates
from etlviz.engine.flow.groups import Flags, column
from etlviz.engine.flow.rates import Rates, Solver
from etlviz.engine.flow.settings import by_lane
from etlviz.engine.flow.stepping import Lanes
from etlviz.scenario import endless_pipelines


def _at_best(lanes: Lanes) -> Rates:
    """The rates if all that may yet happen did: repairs, later threads and arrivals, and gates that are due to open."""
    network, settings, endings = lanes.network, lanes.settings, lanes.endings
    threads = by_lane(
        [calendar.most_threads_ahead(phase, now) for phase in range(len(network.phases))]
        for calendar, now in zip(settings.calendars, lanes.now.tolist(), strict=True)
    )
    staffed = ~network.phases.any((threads == 0) & (settings.passage > 0))
    speed = np.where(settings.speed > 0, settings.speed, staffed) * ~lanes.knots.locked
    arriving = endings.arrivals_end > lanes.now
    arrivals = np.where(settings.arrivals > 0, settings.arrivals, arriving)
    endless = [(scenario.pipelines, endless_pipelines(scenario)) for scenario in lanes.scenarios]
    finite = network.pipelines.spread(by_lane([name not in own for name in names] for names, own in endless) > 0)
    will_end, is_open = np.isfinite(endings.ends_at), endings.open
    solver = Solver(network, len(lanes.scenarios))
    while True:
        given = lanes.conditions(speed * is_open, arrivals)
        rates = solver.solve(given)
        unended = (network.passes | network.awaited) & ~will_end
        over = np.where(network.joins, network.into.any(will_end), ~network.into.any(unended))
        over &= np.isfinite(endings.arrivals_end)
        released, opened = open_gates(network, will_end, over)
        drains = network.readers.spread(network.readers.sum(rates.rate)) > 0
        idle = ~network.readers.spread(given.waiting) & network.out_of.spread(over)
        idle &= ~lanes.shut_in | (rates.room > 0)
        ending = will_end | (finite & released & (drains | idle))
        if np.array_equal(ending, will_end) and not (opened & ~is_open).any():
            return rates
        will_end, is_open = ending, is_open | opened


def stalled_nodes(lanes: Lanes) -> Flags:
    network, waiting = lanes.network, lanes.buffers.waiting
    involved = np.zeros((len(network.shape.nodes), len(lanes.scenarios)), bool)
    unfinished = ~lanes.endings.ended.all(axis=0)
    has_backlog = network.readers.spread(waiting) & unfinished
    if not (has_backlog & (lanes.last_rates == 0)).any():
        return involved
    with np.errstate(all="ignore"):
        rates = _at_best(lanes)
    stuck = has_backlog & (network.readers.spread(network.readers.sum(rates.rate)) == 0)
    is_read = column(map(bool, network.outputs))
    return network.out_of.any(stuck) | (network.into.any((stuck & (rates.room == 0)) | lanes.knots.locked) & is_read)
