"""Which phases and limits of a batch are worth an experiment: those on its critical path."""

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from etlviz.analysis.rates import competing_pools
from etlviz.analysis.strain import columns, strain
from etlviz.analysis.suspects import NEGLIGIBLE, SPEED_UP, Suspects, part_of_gain
from etlviz.engine import Result
from etlviz.engine.estimate import Array
from etlviz.scenario import Scenario, wiring
from etlviz.scenario.graph import waiting_graph

_SAVED = 1 - 1 / SPEED_UP
_ON_THE_PATH = 0.02  # slack, as a share of the finish time
_EQUAL_WORK = 0.985
_FULL = 0.95
_LIMIT_WINDOWS = 60


def _spans(result: Result, end: float) -> tuple[Array, Array]:
    finishes = np.nan_to_num([outcome.pipelines.finish_time for outcome in result.outcomes], nan=end)
    starts = np.array([outcome.pipelines.start_time for outcome in result.outcomes])
    return np.where(np.isnan(starts), finishes, starts).mean(axis=0), finishes.mean(axis=0)


def _slack(scenario: Scenario, start: Array, finish: Array, unoccupied: Array) -> Array:
    """How much later each pipeline could have finished without delaying the end."""
    outputs = wiring(scenario).outputs
    index = {name: place for place, name in enumerate(scenario.pipelines)}
    to_finish = finish.max() - finish
    to_start = np.zeros_like(start)

    def gate(parent: int, child: int) -> None:
        to_finish[parent] = min(to_finish[parent], to_start[child] + max(start[child] - finish[parent], 0))

    for kind, name in reversed(list(nx.topological_sort(waiting_graph(scenario)))):
        if kind == "pool":
            continue
        line, own = scenario.pipelines[name], index[name]
        pool, children = scenario.pools[line.target], [index[child] for child in outputs[line.target]]
        holds = pool.hold or (pool.merge == "lookup" and pool.main != name)
        for child in children:
            if holds:
                gate(own, child)
            else:
                to_finish[own] = min(to_finish[own], to_finish[child] + max(finish[child] - finish[own], 0))
        fed = [] if holds else [to_start[child] + max(start[child] - start[own], 0) for child in children]
        to_start[own] = min([to_finish[own] + unoccupied[own], *fed])
        for parent in line.after:
            gate(index[parent], own)
    return to_finish


def _limit_savings(result: Result, on_path: set[str]) -> dict[str, float]:
    """A wider limit saves time while it is full. It then ranks above its members, as it is what holds them."""
    if not (limits := result.scenario.limits):
        return {}
    savings = {}
    for (name, limit), use in zip(limits.items(), strain(result, windows=_LIMIT_WINDOWS).limits.T, strict=True):
        full = (use > _FULL).mean() * (1.05 if on_path.intersection(limit.phases) else 0.1)
        savings[name] = _SAVED * float(max(full, 0.02 * use.mean()))
    return savings


def for_finish(result: Result) -> Suspects:
    """By the time that each would save before something running beside it becomes the last to finish."""
    scenario, found = result.scenario, strain(result)
    end = max(float(np.mean([outcome.totals.end_time for outcome in result.outcomes])), 1e-9)
    start, finish = _spans(result, end)
    span, own, names = finish - start, list(columns(scenario).values()), list(scenario.phases)
    loads = found.phases[0]
    work = np.minimum([loads[phases].max() * end for phases in own], span)
    occupied = np.clip([found.occupied[0, phases.start] * end for phases in own], work, span)
    slack = _slack(scenario, start, finish, span - occupied)
    leeway = slack + span - work  # how much more work each could do without delaying the end
    potential = _SAVED * work / end
    critical = slack <= _ON_THE_PATH * end

    sources = [line.source for line in scenario.pipelines.values()]
    sharing = {pool: [at for at, source in enumerate(sources) if source == pool] for pool in competing_pools(scenario)}

    def beside(line: int) -> NDArray[np.bool_]:
        late = finish[line] - 0.05 * span[line]
        running = (start <= late) & (late < finish)
        running[line] = False
        running[sharing.get(sources[line], [])] = False  # a competitor's load falls as this one gets faster
        return running

    def busiest(line: int) -> list[str]:
        most = loads[own[line]].max()
        return [
            name for name, load in zip(names[own[line]], loads[own[line]], strict=True) if load >= _EQUAL_WORK * most
        ]

    margin = np.full_like(work, -np.inf)
    for line in np.flatnonzero(critical).tolist():
        margin[line] = (leeway[beside(line)].min(initial=np.inf) - leeway[line]) / end
    leading = margin >= -NEGLIGIBLE * potential
    # One with an equal beside it saves nothing alone, but stands for the group. The rest only need an order.
    saving = np.where(leading, np.clip(margin, NEGLIGIBLE * potential, potential), 0.01 * potential * (1 + critical))
    savings = np.concatenate([saving[line] * part_of_gain(loads[phases]) for line, phases in enumerate(own)])
    scores = dict(zip(names, savings.tolist(), strict=True))
    scores |= _limit_savings(result, {name for line in np.flatnonzero(critical) for name in names[own[line]]})
    lead = int(np.where(leading, potential, 0).argmax())
    equals = beside(lead) & (leeway - leeway[lead] <= NEGLIGIBLE * potential[lead] * end)
    equals[lead] = True
    group = tuple(name for line in np.flatnonzero(equals).tolist() for name in busiest(line))
    return Suspects(scores, group, float(potential[lead]), tied=group if equals.sum() == len(group) else ())
