"""The bottleneck by experiment: make each suspect's times 10% shorter, on the same random numbers, and compare."""

from collections.abc import Collection, Sequence
from math import ceil

from etlviz import pacing
from etlviz.analysis import sizing
from etlviz.analysis.pace import Aim, Examination, suspects
from etlviz.analysis.rates import competing_pools
from etlviz.analysis.suspects import NEGLIGIBLE, SPEED_UP, Suspects
from etlviz.analysis.sustainable import served_share, stressed
from etlviz.analysis.whatif import faster
from etlviz.engine import EngineName, Result, run, run_many
from etlviz.scenario import Scenario

_OVERLOAD = 1.15  # enough that a chain made 10% faster is still overloaded
_AT_A_TIME = 2
_MOST_SUSPECTS = 12
_LARGE_CHAIN = 100  # phases; each run is then costly, and half as many suspects are tried
_LARGEST_SIFTED_GROUP = 16
_CLOSE = 0.6
_EQUAL_GAINS = 0.95
_LIMIT_EXPLAINS = 0.8


def performance(aim: Aim, result: Result) -> float:
    """The figure that experiments try to raise."""
    if aim == "finish":
        return 1 / max(result.finish_time.mean, 1e-9) if result.finish_time else 0.0
    return served_share(result) if aim == "headroom" else result.throughput.mean


class Experiments:
    """One scenario, and the relative gain from speeding up parts of it."""

    def __init__(self, aim: Aim, scenario: Scenario, engine: EngineName, replications: range) -> None:
        self.aim, self.scenario, self.engine, self.replications = aim, scenario, engine, replications
        self.control = run(scenario, engine, self.replications)
        self._usual = performance(aim, self.control)

    def gains(self, groups: Sequence[Collection[str]]) -> list[float]:
        results = run_many([faster(self.scenario, group, SPEED_UP) for group in groups], self.engine, self.replications)
        return [(performance(self.aim, result) - self._usual) / (self._usual or 1.0) for result in results]

    def gain(self, group: Collection[str]) -> float:
        return self.gains([group])[0]


def _experiments(seen: Examination, events: float) -> Experiments:
    assert seen.aim and seen.subject
    engine = seen.subject.engine
    if seen.steady:
        scenario = stressed(seen.steady, _OVERLOAD * (1 + (seen.pace.headroom or 0)) or 1.0, engine, events)
    else:
        scenario = sizing.shortened(seen.subject.scenario, engine, events)
    return Experiments(seen.aim, scenario, engine, range(sizing.replications(scenario, engine, events)))


def _gains_alone(trials: Experiments, ranked: list[str]) -> dict[str, float]:
    """Try suspects in turn until the rest cannot beat the best: a chain 10% faster all over gains only so much."""
    limits = trials.scenario.limits
    of_threads = [name for name, limit in limits.items() if limit.threads]
    most = min(len(ranked), _MOST_SUSPECTS if len(ranked) <= _LARGE_CHAIN else _MOST_SUSPECTS // 2)
    # Where work is shared, a faster phase can do harm, which leaves more for another to gain.
    doubt = (SPEED_UP - 1) / 2 if limits or competing_pools(trials.scenario) else 0.0
    gains: dict[str, float] = {}
    for done in range(0, most, _AT_A_TIME):
        names = ranked[done : done + _AT_A_TIME]
        with pacing.part(done / most, min((done + _AT_A_TIME) / most, 1)):
            gains |= zip(names, trials.gains([[name] for name in names]), strict=True)
        explained = sum(gain for name, gain in gains.items() if name not in of_threads)
        if max(gains.values()) >= doubt + SPEED_UP - 1 - explained:
            break
    best = max(gains, key=gains.__getitem__)
    holding = [name for name in of_threads if name not in gains and best in limits[name].phases][:_AT_A_TIME]
    with pacing.part(1, 1):
        return gains | {name: trials.gain([name]) for name in holding}


def _rematch(trials: Experiments, gains: dict[str, float]) -> dict[str, float]:
    """The gains again, with those of a close finish measured on further replications."""
    best = max(gains.values())
    close = sorted((name for name in gains if gains[name] > _CLOSE * best), key=lambda name: -gains[name])[:3]
    pointless = trials.engine == "flow" or len(trials.scenario.phases) > _LARGE_CHAIN
    if pointless or len(close) < 2 or best < NEGLIGIBLE * (SPEED_UP - 1):
        return gains
    done = len(trials.replications)
    with pacing.part(0, 0.3):
        again = Experiments(trials.aim, trials.scenario, trials.engine, range(done, 3 * done))
    with pacing.part(0.3, 1):
        further = again.gains([[name] for name in close])
    return gains | {name: (gains[name] + 2 * gain) / 3 for name, gain in zip(close, further, strict=True)}


def _best_alone(scenario: Scenario, gains: dict[str, float]) -> str:
    """The largest gain; of near equals, the likelier suspect."""

    def for_a_tenth(name: str) -> float:
        threads = name in scenario.limits and scenario.limits[name].threads  # these only come whole
        return gains[name] * (SPEED_UP - 1) / (ceil(threads * SPEED_UP) / threads - 1) if threads else gains[name]

    most = max(map(for_a_tenth, gains))
    best = next(name for name in gains if for_a_tenth(name) >= min(most, _EQUAL_GAINS * most))
    # A faster phase also frees the connections that it holds. If more of them do as much, they are the cause.
    shared = [name for name, limit in scenario.limits.items() if limit.threads and best in limit.phases]
    return next((name for name in shared if name in gains and gains[name] >= _LIMIT_EXPLAINS * gains[best] > 0), best)


def _needed_together(trials: Experiments, found: Suspects, alone: float) -> list[str]:
    """The near-equal suspects that gain only when all are raised; empty if the best one alone does well enough."""
    if len(found.group) < 2 or alone >= NEGLIGIBLE * found.potential:
        return []
    members = sorted(found.group, key=lambda name: -found.scores[name])
    with pacing.part(0, 0.2):
        whole = gain = trials.gain(members)
    if whole < NEGLIGIBLE * found.potential / 3 or alone >= NEGLIGIBLE * whole:
        return []
    for name in members[::-1] if len(members) <= _LARGEST_SIFTED_GROUP else ():
        rest = [other for other in members if other != name]
        with pacing.part(0.5, 0.5):
            without = trials.gain(rest) if rest else 0.0
        if without >= 1.5 * NEGLIGIBLE * whole:
            members, gain = rest, without
    # Phases that merely block one another each add a little: that is no group.
    return members if len(members) == 1 or alone < 2 * NEGLIGIBLE * gain else []


def bottlenecks(seen: Examination, events: float) -> list[str]:
    """The bottleneck, followed by the others that must be raised with it."""
    with pacing.part(0, 0.15):
        trials = _experiments(seen, events)
    scenario, found = trials.scenario, suspects(trials.aim, trials.control)
    if len(ranked := found.ranked) == 1:
        return ranked
    with pacing.part(0.15, 0.55):
        gains = _gains_alone(trials, ranked)
    with pacing.part(0.55, 0.7):
        gains = _rematch(trials, gains)
    best = _best_alone(scenario, gains)
    with pacing.part(0.7, 1):
        together = set(_needed_together(trials, found, gains[best]))
    if not together:
        return [best if gains[best] > 0 else ranked[0]]
    return [name for name in found.scores if name in together]
