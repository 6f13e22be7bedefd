"""No scaling: the plan for the peak, all the time."""

import numpy as np

from etlviz.analysis.autoscaling.fleet import Allowed, Counts
from etlviz.analysis.autoscaling.observation import Observation
from etlviz.analysis.autoscaling.plant import rough_length
from etlviz.analysis.plan.sizer import Sizer
from etlviz.analysis.rates import arrivals, changes, phase_rates
from etlviz.scenario import Scenario, bounds

_LOOKS = 50


def threads_for_peak(scenario: Scenario, multiple: float) -> Counts:
    """The fewest with which each pipeline takes this multiple of its highest rate. One that has only a backlog to
    work off keeps its own."""
    rates = phase_rates(scenario, arrivals(scenario, changes(scenario, scenario.duration or bounds.LONGEST_TIME)))
    threads: Counts = []
    ceilings = Allowed(scenario).ceilings
    for name, line in scenario.pipelines.items():
        peak = float(np.max(rates[f"{name}.{next(iter(line.phases))}"]))
        own = [phase.most_threads for phase in line.phases.values()]
        threads += Sizer(scenario, name, ceilings).size([multiple * peak])[0][0].tolist() if peak else own
    return threads


class Fixed:
    def __init__(self, scenario: Scenario) -> None:
        self.starts_with = threads_for_peak(scenario, scenario.autoscaling.fixed.multiple)
        # A stall shows only at the next look, and threads are paid for until then.
        self.period = float(np.clip(rough_length(scenario), 1, bounds.LONGEST_TIME)) / _LOOKS

    def decide(self, seen: Observation) -> Counts:
        return seen.threads
