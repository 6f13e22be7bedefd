"""The spreadsheet rule: size each phase from its own curve alone, as if nothing blocked, queued or waited."""

from etlviz import pacing
from etlviz.analysis.plan import workload
from etlviz.analysis.plan.aim import Aim
from etlviz.analysis.plan.sizer import Alone
from etlviz.analysis.plan.workload import Threads
from etlviz.analysis.rates import phase_rates
from etlviz.scenario import Scenario


def spreadsheet_rule(scenario: Scenario, aim: Aim) -> Threads:
    """With a budget and no other goal: for the highest rate that the budget covers."""
    supply = {name: min(rate, 1e18) for name, rate in aim.supply.items()}
    share = aim.wanted / (workload.delivered(scenario, supply) or sum(supply.values())) if aim.wanted else 1.0
    demand, phases = phase_rates(scenario, supply), scenario.phases
    sizes = [Alone(phases[name], ceiling) for name, ceiling in workload.ceilings(scenario).items()]

    def sized(pace: float) -> Threads:
        with pacing.turn():
            return tuple(size.fewest(pace * share * rate) for size, rate in zip(sizes, demand.values(), strict=True))

    if aim.needs or not aim.budget:
        return sized(1.0)
    reach = min(
        (size.top / (share * rate) for size, rate in zip(sizes, demand.values(), strict=True) if rate), default=1.0
    )
    low, high, prices = reach * 1e-9, reach, workload.prices(scenario)
    while high > 1.0001 * low:
        middle = (low * high) ** 0.5
        low, high = (middle, high) if workload.cost(sized(middle), prices) <= aim.budget else (low, middle)
    return sized(low)
