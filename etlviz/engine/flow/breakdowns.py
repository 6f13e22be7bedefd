"""Failures, repairs, restarts and recovery points. Clocks run as arrays; their rare turns are taken one by one."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow.calendar import Calendar
from etlviz.engine.flow.chance import Stream
from etlviz.engine.flow.groups import Flags
from etlviz.engine.flow.settings import by_lane
from etlviz.scenario import Pipeline

DUE = 1e-9  # a clock within this share of its last step has run out
COUNTS = ("failures", "exposed", "repairing", "redone", "redone_records", "points", "points_used")


def is_fallible(line: Pipeline) -> bool:
    return line.failures is not None or line.recovery_points is not None


class Breakdowns:
    """Arrays are [pipeline, lane]. In `blended` pipelines, writing recovery points is a steady drag, not pauses."""

    def __init__(self, calendars: Sequence[Calendar], blended: Flags) -> None:
        self._lines = [list(calendar.scenario.pipelines.values()) for calendar in calendars]
        names = [list(calendar.scenario.pipelines) for calendar in calendars]

        @cache
        def chance(purpose: str, line: int, lane: int) -> Stream:
            return Stream(calendars[lane].scenario.seed, calendars[lane].replication, f"{purpose} {names[lane][line]}")

        self._chance = chance
        points = [[line.recovery_points for line in lines] for lines in self._lines]
        self.fallible = by_lane([is_fallible(line) for line in lines] for lines in self._lines) > 0
        self._replicas = by_lane([line.replicas for line in lines] for lines in self._lines)
        self._every = by_lane([own.every if own else np.inf for own in lane] for lane in points)
        self._cost = by_lane([own.cost if own else 0 for own in lane] for lane in points)
        self._blended = blended & np.isfinite(self._every)
        self._drag = np.where(self._blended, 1 / (1 + self._cost / self._every), 1)
        self.up = self._replicas.copy()
        self._life, self._repair = np.full((2, *self.up.shape), np.inf)  # in replica-seconds
        self._redo, self._redo_rate, self._writing = np.zeros((3, *self.up.shape))
        self._progress, self._unsaved, self._unsaved_records = np.zeros((3, *self.up.shape))
        self.counts = dict(zip(COUNTS, np.zeros((len(COUNTS), *self.up.shape)), strict=True))
        for line, lane in np.argwhere(self.fallible).tolist():
            if failures := self._lines[lane][line].failures:
                self._life[line, lane] = chance("failures", line, lane).exponential(failures.mtbf)
                self._repair[line, lane] = chance("repairs", line, lane).exponential(failures.mttr)

    @property
    def halted(self) -> Flags:
        return (self.up == 0) | (self._redo > 0) | (self._writing > 0)

    @property
    def running(self) -> Array:
        """The share of the time that each pipeline can work."""
        return self._drag * ~self.halted

    def set_pace(self, has_work: Array, in_outage: Flags) -> Array:
        """Take the share of the time that each has work, and give each lane's time to the next turn."""
        catching_up = (self._redo > 0) | (self._writing > 0)
        self._exposed = np.where(catching_up, 1, has_work) * ((self.up > 0) & ~in_outage)
        self._working = self._exposed * ~catching_up
        to_point = np.where(self._blended, np.inf, np.maximum(self._every - self._progress, 0))
        own_turn = np.where(catching_up, self._redo + self._writing, to_point)
        exposed_turn = np.minimum(self._life / self.up, own_turn) / self._exposed
        # 0/0 is a clock that has run out but stands still
        return np.fmin.reduce(np.fmin(exposed_turn, self._repair / (self._replicas - self.up)), axis=0, initial=np.inf)

    def advance(self, seconds: Array, is_active: Flags, taken: Array, effort: Array) -> None:
        """`effort` is the share of the time that redoing the present work would take."""
        self._exposed, self._working = self._exposed * is_active, self._working * is_active
        counts, down = self.counts, (self._replicas - self.up) * is_active
        exposed, working = self._exposed * seconds, self._working * seconds
        redone = np.minimum(exposed, self._redo)
        counts["exposed"] += exposed
        counts["repairing"] += seconds * (self.up == 0)
        counts["redone"] += redone
        counts["redone_records"] += redone * self._redo_rate
        was_writing = self._writing > 0
        self._life -= exposed * self.up
        self._repair -= seconds * down
        for clock in (self._redo, self._writing):
            clock -= exposed
            clock[clock <= DUE * exposed] = 0
        self._progress += working
        self._unsaved += np.minimum(effort * seconds * self._drag, working)
        self._unsaved_records += taken * seconds
        self._write_points(was_writing)
        for line, lane in np.argwhere((self._repair <= DUE * seconds) & (down > 0)).tolist():
            self._mend(line, lane)
        for line, lane in np.argwhere((self._life <= DUE * exposed) & (self._exposed > 0)).tolist():
            self._fail(line, lane)

    def _write_points(self, was_writing: Flags) -> None:
        due = ~self._blended & (self._working > 0) & (self._progress >= self._every * (1 - DUE))
        self._writing[due] = self._cost[due]
        saved = (was_writing | due) & (self._writing == 0)
        passed = np.where(self._blended, self._progress // (self._every + self._cost), saved)
        if passed.any():
            left = np.where(
                self._blended, self._progress - passed * (self._every + self._cost), self._progress * ~saved
            )
            kept = np.where(passed > 0, left / self._progress, 1)
            self._progress, self._unsaved = left, self._unsaved * kept
            self._unsaved_records *= kept
            self.counts["points"] += passed

    def _mend(self, line: int, lane: int) -> None:
        failures = self._lines[lane][line].failures
        assert failures
        self.up[line, lane] += 1
        self._repair[line, lane] = self._chance("repairs", line, lane).exponential(failures.mttr)

    def _fail(self, line: int, lane: int) -> None:
        at, pipeline = (line, lane), self._lines[lane][line]
        assert pipeline.failures
        self.up[at] -= 1
        self._life[at] = self._chance("failures", line, lane).exponential(pipeline.failures.mtbf)
        if self.up[at] > 0:
            return
        self.counts["failures"][at] += 1
        if pipeline.resume == "restart":
            lost = self._unsaved[at] / self._drag[at]
            self._progress[at] = min(self._progress[at], self._every[at])
            self._redo[at], self._writing[at] = min(lost, self._progress[at]), 0
            self._redo_rate[at] = self._unsaved_records[at] / self._redo[at] if self._redo[at] else 0
            self.counts["points_used"][at] += self.counts["points"][at] > 0
