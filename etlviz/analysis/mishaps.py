"""What can go wrong in a scenario, the same scenario with less of it, and how many runs a question can afford."""

from typing import Any

from etlviz.engine import EngineName, choice, demand
from etlviz.engine.flow import work
from etlviz.scenario import Scenario

# In the record engine's events, of which a core handles some 30 million a second.
_SET_UP = 20_000
_SET_UP_PER_PHASE = 3_000
_EVENTS_PER_TURN = 10  # a failure, a repair or a recovery point
_LANES_PER_STEP = 10  # flow runs step together, so each pays only a part of a step


def is_random(scenario: Scenario) -> bool:
    """Whether anything fails or slows at random."""
    return work.is_random(scenario)


def can_stop(scenario: Scenario) -> bool:
    return any(line.failures or line.outages for line in scenario.pipelines.values())


def with_every_pipeline(scenario: Scenario, **values: Any) -> Scenario:
    lines = {name: line.model_copy(update=values) for name, line in scenario.pipelines.items()}
    return scenario.model_copy(update={"pipelines": lines})


def without_failures(scenario: Scenario) -> Scenario:
    return with_every_pipeline(scenario, failures=None)


def affordable_runs(scenario: Scenario, engine: EngineName, events: float) -> int:
    """How many replications take about as long as so many events. It rests on the scenario, never on the clock."""
    if engine == "records":
        cost = demand.expected_events(scenario) + _EVENTS_PER_TURN * work.expected_steps(scenario)
    else:
        cost = work.expected_steps(scenario) * choice.EVENTS_PER_STEP / _LANES_PER_STEP
    return int(events / (cost + _SET_UP + _SET_UP_PER_PHASE * len(scenario.phases)))
