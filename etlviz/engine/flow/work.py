"""How many steps a scenario needs of the flow engine, and the limits on that."""

import math
from collections.abc import Iterator

from etlviz.engine import demand
from etlviz.engine.flow import turns
from etlviz.engine.flow.network import Network
from etlviz.scenario import Background, InputError, Scenario, units

MOST_STEPS = 60_000  # for one replication of a small chain
MOST_LANE_STEPS = 20_000_000  # over its replications
STAGES_PER_STEP = 200  # a step costs double with this many stages
SWEEPS_PER_STEP = 10
STEPS_PER_STOP = 3  # it stops, it goes on, and it catches up
MOST_PAUSES = 200  # a pipeline with more recovery points than this has their cost spread evenly


def is_random(scenario: Scenario) -> bool:
    """Whether replications differ in the flow engine."""
    return any(line.failures for line in scenario.pipelines.values()) or any(load.every for load in _loads(scenario))


def _loads(scenario: Scenario) -> list[Background]:
    parts = [*scenario.phases.values(), *scenario.limits.values()]
    return [part.background for part in parts if part.background]  # type: ignore[attr-defined]


def _times_at_top_speed(scenario: Scenario) -> list[float]:
    records, end = demand.expected_records(scenario), scenario.duration or math.inf
    quotas = {
        name.rpartition(".")[0]: limit.rate for limit in scenario.limits.values() if limit.rate for name in limit.phases
    }
    times = []
    for name, line in scenario.pipelines.items():
        turns.pass_if_due()
        rate = min(demand.top_rate(line), quotas.get(name, math.inf))
        times.append(min(records[name] / rate, end) if rate else 0.0)
    return times


def working_times(scenario: Scenario) -> list[float]:
    """About how long each pipeline has work."""
    times, end = _times_at_top_speed(scenario), scenario.duration or math.inf
    arriving = max(pool.rate_steps[-1][0] if not pool.endless else end for pool in scenario.pools.values())
    return [min(max(time, arriving), end) if time else 0.0 for time in times]


def blended(scenario: Scenario) -> list[bool]:
    """For each pipeline, whether its recovery points are so many, or so cheap, that their pauses do not show."""
    if not any(line.recovery_points for line in scenario.pipelines.values()):
        return [False] * len(scenario.pipelines)
    return [
        (points := line.recovery_points) is not None and (points.cost == 0 or time > MOST_PAUSES * points.every)
        for line, time in zip(scenario.pipelines.values(), working_times(scenario), strict=True)
    ]


def _failures(scenario: Scenario) -> Iterator[tuple[str, float, float]]:
    """For each pipeline that fails: about how often in a run, and the work that a restart puts at risk, in mtbfs."""
    times = zip(working_times(scenario), _times_at_top_speed(scenario), strict=True)
    for (name, line), (time, busy_time) in zip(scenario.pipelines.items(), times, strict=True):
        if line.failures and time:
            points, at_risk = line.recovery_points, 0.0
            if line.resume == "restart" and line.replicas == 1:
                at_risk = min(points.every + points.cost if points else busy_time, busy_time) / line.failures.mtbf
                redone = busy_time * (math.expm1(min(at_risk, 300)) / at_risk - 1)
                time = min(time + redone, scenario.duration or math.inf)
            yield name, line.replicas * time / line.failures.mtbf, at_risk


def _breakdown_steps(scenario: Scenario, times: list[float]) -> float:
    pauses = sum(
        time / line.recovery_points.every
        for line, time, is_blended in zip(scenario.pipelines.values(), times, blended(scenario), strict=True)
        if line.recovery_points and not is_blended
    )
    return STEPS_PER_STOP * (pauses + sum(count for _, count, _ in _failures(scenario)))


def check_failures(scenario: Scenario, limit: float) -> None:
    """Refuse a pipeline that fails more often than any engine could follow."""
    if not any(line.failures for line in scenario.pipelines.values()):
        return
    for name, count, at_risk in _failures(scenario):
        if STEPS_PER_STOP * count <= limit:
            continue
        if at_risk > 1 and scenario.duration is None:
            has_points = scenario.pipelines[name].recovery_points is not None
            raise InputError(
                f"pipelines.{name}: it would restart almost for ever, as the work that a failure loses takes "
                f"{units.format_number(at_risk)} times its mtbf. Give it {'closer ' * has_points}recovery_points"
            )
        raise InputError(
            f"pipelines.{name}.failures: it would fail about {units.format_number(count)} times in a run; the limit is "
            f"{units.format_number(limit / STEPS_PER_STOP)}. Check the unit of mtbf, or simulate less"
        )


def expected_steps(scenario: Scenario) -> float:
    """About how many events one replication has."""
    lines, loads = scenario.pipelines.values(), _loads(scenario)
    steps = 2.0 + len(lines) + sum(3 * len(line.outages) for line in lines) + sum(3 * len(x.windows) for x in loads)
    steps += sum(len(phase.thread_steps) - 1 for phase in scenario.phases.values())
    end = scenario.duration or math.inf
    profiles = {
        (pool.repeat, tuple(start for start, _ in pool.rate_steps)) for pool in scenario.pools.values() if pool.rate
    }
    steps += sum(len(starts) * (end / repeat if repeat and end < math.inf else 1) for repeat, starts in profiles)
    if is_random(scenario) or any(line.recovery_points for line in lines):
        times = working_times(scenario)
        span = max(times) if scenario.is_finite else end
        steps += _breakdown_steps(scenario, times)
        steps += sum(3 * span / (load.every + load.lasts) for load in loads if load.every and load.lasts)
    return steps


def most_steps(stages: int) -> float:
    return MOST_STEPS / (1 + stages / STAGES_PER_STEP) + 4 * stages


def _too_many(stages: int) -> InputError:
    return InputError(
        "failures, background load and schedules change the flow more often than the limit for a chain of this size, "
        f"{units.format_number(most_steps(stages))} times a run. Use a shorter duration, or make them rarer"
    )


def check_size(scenario: Scenario, steps: float, replications: int) -> None:
    """Refuse at once what would take too long."""
    stages = len(scenario.pipelines)
    if steps > most_steps(stages):
        raise _too_many(stages)
    if replications > (most := max(int(MOST_LANE_STEPS / (steps * (1 + stages / 10))), 1)):
        raise InputError(f"replications: the limit for a chain of this size that changes this often is {most:,}")


def check_progress(network: Network, steps: int, sweeps: int) -> None:
    """The estimate can be far out, as when restarts keep a job from ever finishing."""
    stages = len(network.shape.stages)
    if max(steps, sweeps / SWEEPS_PER_STEP) > 2 * most_steps(stages):
        raise _too_many(stages)
