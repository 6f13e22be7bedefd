"""Running totals for every lane, and their history."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow.activity import Activity
from etlviz.engine.flow.groups import Flags
from etlviz.engine.flow.network import Network
from etlviz.engine.flow.rates import Rates
from etlviz.engine.flow.settings import Settings

DETAILED_VALUES = 3_000_000  # in one lane's history
COARSE = 0.01  # after that, only moments this share of the time apart are kept


@dataclass(frozen=True)
class Entries:
    """Totals from time 0, and two levels. In the ledger they are [item, lane]; in a history, [item, time]."""

    time: Array
    taken: Array  # [stage]
    effort: Array  # [stage] seconds at top speed
    entered: Array  # [node]
    queue_area: Array  # [node]
    busy: Array  # [phase]
    blocked: Array  # [phase]
    duty: Array  # [phase]
    used: Array  # [limit]
    load: Array  # [limit]
    queue: Array  # [node]
    level: Array  # [buffer]


def _entries(network: Network, table: Array) -> Entries:
    stages, nodes = len(network.shape.stages), len(network.shape.nodes)
    phases, limits = len(network.phases), network.limits.count
    sizes = (1, stages, stages, nodes, nodes, phases, phases, phases, limits, limits, nodes)
    time, *rest = np.split(table, list(accumulate(sizes)))
    return Entries(time[0], *rest)


def ledger_rows(network: Network) -> int:
    shape = network.shape
    per_part = 2 * len(shape.stages) + 3 * len(shape.nodes) + 3 * len(network.phases) + 2 * len(shape.limits)
    return 1 + per_part + network.buffer_count


def detailed_steps(network: Network) -> int:
    return max(DETAILED_VALUES // ledger_rows(network), 100)


class Ledger:
    def __init__(self, network: Network, lanes: int) -> None:
        self._network = network
        self._table = np.zeros((ledger_rows(network), lanes))
        self.now = _entries(network, self._table)
        self.peak = np.zeros_like(self.now.queue)
        self.paid = np.zeros_like(self.now.duty)  # thread-seconds, on duty or not
        self.down = np.zeros((network.pipelines.count, lanes))
        self.started = np.full(self.now.taken.shape, np.inf)
        self._kept: list[tuple[Flags, Array]] = []
        self._last_kept = np.zeros(lanes)
        self.is_thinned = np.zeros(lanes, bool)
        self._detailed_steps = detailed_steps(network)

    def add(self, seconds: Array, settings: Settings, rates: Rates, doing: Activity, running: Array) -> None:
        now, paid = self.now, settings.threads * seconds
        np.minimum(self.started, np.where(rates.rate * seconds > 0, now.time, np.inf), out=self.started)
        for total, rate in (
            (now.taken, rates.rate),
            (now.effort, doing.effort),
            (now.entered, rates.inflow),
            (now.busy, doing.busy),
            (now.blocked, doing.blocked),
            (now.used, doing.used),
            (now.load, doing.used / settings.allowed),
        ):
            total += rate * seconds
        self.paid += paid
        now.duty[:] += paid * self._network.phases.spread(running)

    def move_queues(self, seconds: Array, queue: Array, level: Array) -> None:
        now = self.now
        now.queue_area[:] += (now.queue + queue) * (seconds / 2)
        now.queue[:], now.level[:] = queue, level
        np.maximum(self.peak, queue, out=self.peak)

    def keep(self, step: int, lanes: Flags, needed: Flags) -> None:
        """Put the present moment into these lanes' histories, as far as there is room or it is `needed`."""
        if step > self._detailed_steps:
            wanted, lanes = lanes, lanes & (needed | (self.now.time > (1 + COARSE) * self._last_kept))
            self.is_thinned |= wanted & ~lanes
        if lanes.any():
            self._kept.append((lanes, self._table[:, lanes]))
            self._last_kept[lanes] = self.now.time[lanes]

    def histories(self) -> list[Entries]:
        owners = np.concatenate([np.flatnonzero(lanes) for lanes, _ in self._kept])
        table = np.concatenate([moment for _, moment in self._kept], axis=1)
        self._kept.clear()
        return [_entries(self._network, table[:, owners == lane]) for lane in range(len(self._last_kept))]
