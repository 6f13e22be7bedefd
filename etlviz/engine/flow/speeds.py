"""How fast a stage runs with nothing in its way but its own phases."""

from typing import NamedTuple

from etlviz.engine.flow import probes, turns
from etlviz.engine.flow.blocking import Server, blocked_capacity
from etlviz.engine.flow.steps import Step, passages, settle, slowed

Steps = tuple[Step, ...]

RUN_EVENTS = 60_000  # phase completions in a stage's first run, unless a chain needs hundreds of runs
PRECISION = 0.0015  # a run that is well short of this standard error is repeated, longer
MOST_EXTENSION = 12
NEGLIGIBLE_LOSS = 1e-4
MOST_IN_BATCHES = 4_000  # records in one phase's hands during a short run
MOST_SELECTIVITY = 50


class Speed(NamedTuple):
    rate: float
    blocked: tuple[float, ...]  # mean threads of each phase, at that rate


def _servers(steps: Steps) -> list[Server]:
    return [
        Server(step.capacity / count, step.threads, step.variance, step.phase.queue)
        for step, count in zip(steps, passages(steps), strict=True)
        if count
    ]


def _by_formula(steps: Steps) -> Speed:
    """The phases before the slowest are taken as blocked whenever they do not work."""
    servers = _servers(steps)
    slowest = min(range(len(servers)), key=lambda i: servers[i].capacity)
    rate = float(blocked_capacity(servers)) if len(servers) > 1 else servers[0].capacity
    if rate > (1 - NEGLIGIBLE_LOSS) * servers[slowest].capacity:
        rate = servers[slowest].capacity
    spare = [step.threads - rate * count * step.time for step, count in zip(steps, passages(steps), strict=True)]
    return Speed(rate, tuple(threads if i < slowest else 0.0 for i, threads in enumerate(spare)))


def _needs_a_run(steps: Steps, guess: Speed) -> bool:
    if guess.rate == 0:
        return False
    # With about as many threads as the hot partition allows, they wait for it by chance.
    if any(0.5 < step.threads * step.phase.hot_share < 3 and step.threads > 1 for step in steps):
        return True
    # The formula knows nothing of batches, of records that vanish or multiply on the way, or of long tails.
    is_uneven = any(step.lump > 1 or step.phase.hot_share or step.variance > 1.5 for step in steps)
    if len(steps) > 1 and (is_uneven or any(step.selectivity != 1 for step in steps[:-1])):
        return True
    return guess.rate < min(server.capacity for server in _servers(steps))


def _shrunk(steps: Steps) -> Steps:
    """Steps with the same rate whose batches and selectivity are small enough for a short run."""
    shrink = max((min(step.lump * step.threads / MOST_IN_BATCHES, step.lump / 50) for step in steps), default=1)
    smaller, slowdown = [], 1.0
    for step in steps:
        phase = slowed(step.phase, step.threads, slowdown)
        if shrink > 1:
            batch = phase.batch
            if batch:
                size = max(round(batch.size / shrink), 1)
                wait = batch.max_wait and batch.max_wait / shrink
                overhead = batch.overhead * size / batch.size
                batch = batch.model_copy(update={"size": size, "overhead": overhead, "max_wait": wait})
            phase = phase.model_copy(update={"batch": batch, "queue": round(phase.queue / shrink)})
        selectivity = min(step.selectivity, MOST_SELECTIVITY)
        smaller.append(settle(step.kind, phase, step.threads, selectivity))
        slowdown *= step.selectivity / selectivity if selectivity else 1
    return tuple(smaller)


def _measure(trials: list[tuple[Steps, float]]) -> list[tuple[Speed, float]]:
    """Run each stage flat out for its duration. Gives its speed, and the relative standard error of that."""
    pools = {"in": probes.UNLIMITED, "out": probes.PLAIN}
    pieces = [probes.piece(pools, {"stage": probes.pipeline(steps, "in", "out")}, {}, time) for steps, time in trials]
    found = []
    for (steps, _), result in zip(trials, probes.run(pieces), strict=True):
        rate, error = probes.measured_rate(steps, result.outcomes[0])
        blocked = result.outcomes[0].phases.blocked * [step.threads for step in steps]
        found.append((Speed(rate, tuple(blocked.tolist())), error))
    return found


def _work_out(keys: list[tuple[Steps, int]]) -> list[Speed]:
    speeds, trials, longest = [], {}, {}
    for i, (steps, events) in enumerate(keys):
        turns.pass_if_due()
        speeds.append(guess := _by_formula(steps))
        if _needs_a_run(steps, guess):
            small = _shrunk(steps)
            pace = guess.rate * sum(passages(small))
            duration = max(events / pace, probes.settling_time(small, guess.rate))
            if duration * pace <= probes.MOST_EVENTS:  # past it, threads are so many that the formula holds
                trials[i], longest[i] = (small, duration), MOST_EXTENSION * events**2 / RUN_EVENTS / pace
    again = {}
    for (i, (small, duration)), (speed, error) in zip(trials.items(), _measure([*trials.values()]), strict=True):
        speeds[i], needed = speed, min(duration * (error / PRECISION) ** 2, longest[i])
        if needed > 2 * duration:
            again[i] = small, needed
    for i, (speed, _) in zip(again, _measure([*again.values()]), strict=True):
        speeds[i] = speed
    return [
        speed._replace(rate=min(speed.rate, *(server.capacity for server in _servers(steps))))
        for speed, (steps, _) in zip(speeds, keys, strict=True)
    ]


# Asked for by a stage's steps and the phase completions that its run may take.
speeds: probes.Memory[tuple[Steps, int], Speed] = probes.Memory(_work_out, 20_000)
