"""The best throughput for each total of threads."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from etlviz import pacing
from etlviz.analysis.plan import workload
from etlviz.analysis.plan.aim import aim_of
from etlviz.analysis.plan.capacity import Capacity, capacity, lasting_throughput
from etlviz.analysis.plan.findings import Plan
from etlviz.analysis.plan.ladder import Ladder
from etlviz.analysis.plan.planner import engine_for
from etlviz.analysis.plan.workload import Threads
from etlviz.engine import Engine
from etlviz.scenario import Goal, InputError, Scenario

_POINTS = 12
_BEYOND = 1.6  # times the largest marked total


@dataclass(frozen=True)
class Frontier:
    points: list[Capacity]  # each better than all before it
    most_threads: int  # how far it was followed
    marks: dict[str, Capacity]
    arriving: float | None  # the throughput of a stream that keeps up
    goal: float | None  # the throughput that the goal comes to


def marks_of(plan: Plan) -> dict[str, Threads]:
    marks = {"plan" if plan.feasible else "best possible": plan.check.threads, "now": workload.present(plan.scenario)}
    return marks | ({"spreadsheet rule": plan.spreadsheet.threads} if plan.spreadsheet else {})


def _goal_throughput(scenario: Scenario) -> float | None:
    goal, wanted = scenario.goal, [scenario.goal.throughput or 0.0]
    if goal.finish_by and workload.kind_of(scenario) == "batch":
        wanted.append(workload.delivered(scenario, workload.batch_sizes(scenario)) / goal.finish_by)
    return max(wanted) or None


def frontier(scenario: Scenario, marked: dict[str, Threads], engine: Engine = "auto") -> Frontier:
    """Balanced plans at evenly spaced totals, simulated beside the marked ones."""
    prices, plain = workload.prices(scenario), workload.working(scenario).model_copy(update={"goal": Goal()})
    most = round(_BEYOND * max(workload.cost(threads, prices) for threads in [*marked.values(), prices]))
    aim = aim_of(plain, "records")
    whole = Ladder(plain, aim)
    arriving = (aim.kind == "stream" and lasting_throughput(plain)) or None
    partial = Ladder(plain, replace(aim, wanted=arriving)) if arriving else whole
    plans, pace = list(marked.values()), 1.0
    for budget in np.unique(np.linspace(sum(prices), most, _POINTS).round()).astype(int).tolist():
        pace = whole.affordable(budget, pace)
        plans.append(partial.rung(partial.affordable(budget)) if arriving and pace < 1 else whole.rung(pace))
    plans = list(dict.fromkeys(plans))
    chosen, found = engine_for(plain, max(plans, key=whole.cost), engine), {}
    for done, threads in enumerate(plans):
        # Too few threads can restart for ever, which the engines refuse.
        with pacing.part(done / len(plans), (done + 1) / len(plans)), suppress(InputError):
            found[threads] = capacity(plain, threads, chosen)
    points: list[Capacity] = []
    for point in sorted(found.values(), key=lambda each: (each.total_threads, -each.throughput.mean)):
        if not points or point.throughput.mean > points[-1].throughput.mean:
            points.append(point)
    marks = {name: found[threads] for name, threads in marked.items() if threads in found}
    return Frontier(points, most, marks, arriving, _goal_throughput(plain.model_copy(update={"goal": scenario.goal})))
