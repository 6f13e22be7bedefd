"""A diagnosis in words."""

from etlviz.analysis.caveats import caveats, has_steady_latency
from etlviz.analysis.findings import Diagnosis, Pace, Remedy, Tone, Verdict
from etlviz.analysis.goals import check_goals
from etlviz.analysis.pace import stuck_pools
from etlviz.analysis.rates import has_peak
from etlviz.analysis.threads import best_threads, knee
from etlviz.analysis.wording import MOST_NAMED, doing, listed
from etlviz.engine import Result
from etlviz.scenario import Scenario, bounds
from etlviz.scenario.units import counted, format_rate, format_share, format_time

_THIN_HEADROOM = 0.05
_MOST_SETTINGS = 3


def _culprits(scenario: Scenario, names: tuple[str, ...]) -> str:
    if len(names) > MOST_NAMED:  # a note names them all
        return f"{names[0]} and {len(names) - 1:,} others together"
    words = [f"the shared limit {name}" if name in scenario.limits else name for name in names]
    return listed(words) + (" together" if len(words) > 1 else "")


def _why_stuck(scenario: Scenario, name: str) -> str | None:
    pool = scenario.pools[name]
    if pool.hold:
        return f"{name} holds everything until its input ends, " + (
            f"but has room for only {counted(pool.capacity, 'record')}" if pool.capacity else "and that never happens"
        )
    if pool.merge == "join":
        return f"{name} waits for records that cannot reach it to complete a join"
    if pool.merge == "lookup":
        return f"{name} waits for lookup data that cannot reach it"
    late = next((key for key, line in scenario.pipelines.items() if line.source == name and line.after), None)
    if late and pool.capacity:
        first, room = listed(scenario.pipelines[late].after), counted(pool.capacity, "record")
        return f"{late} starts only after {first}, and until then {name} has room for only {room}"
    return None


def _stall(result: Result, found: Diagnosis) -> str:
    pools = stuck_pools(result)
    if found.bottlenecks:
        cause: str | None = f"{listed(found.bottlenecks)} {'have' if found.co_bottlenecks else 'has'} no threads"
    else:
        holding_first = sorted(pools, key=lambda name: not result.scenario.pools[name].hold)
        cause = next(filter(None, (_why_stuck(result.scenario, name) for name in holding_first)), None)
    stalls = sum(bool(outcome.stalled) for outcome in result.outcomes)
    often = f" in {stalls} of {result.replications} runs" if 0 < stalls < result.replications else ""
    return f"Stalls at {listed(pools)}{often}" + (f": {cause}." if cause else ".")


def _headline(result: Result, found: Diagnosis) -> str:
    scenario, pace = result.scenario, found.pace
    if pace.state == "stalls":
        return _stall(result, found)
    if pace.state == "idle":
        return "No records arrive, so there is nothing to do."
    state, culprits = doing(pace), _culprits(scenario, found.bottlenecks)
    if pace.state == "unfinished":
        outlook = f", and {state} if left to run" if pace.finish_time else ""
        state = f"is not done after {format_time(scenario.duration or 0)}{outlook}"
    state = state[0].upper() + state[1:]
    if pace.uneven_join and not found.bottleneck:
        return f"{state}: the join at {pace.uneven_join} gets more from one input than another can match."
    if pace.state in ("keeps_up", "finishes") and pace.headroom is not None and pace.arrivals:
        when = " at the peak" if has_peak(scenario) else ""
        most = format_rate(pace.arrivals * (1 + pace.headroom))
        if pace.headroom < 0:
            return f"{state}, although brief peaks exceed the {most} of arrivals that {culprits} can take."
        return f"{state}{when}; {culprits} would give out first, when arrivals reach {most}."
    return f"{state}{' flat out' if pace.state == 'flat_out' else ''}, limited by {culprits}."


def _limit_size(scenario: Scenario, name: str) -> str:
    limit = scenario.limits[name]
    size = format_rate(limit.rate) if limit.rate else f"{counted(limit.threads or 0, 'thread')} at once"
    return f"{name} allows {size} for {listed(limit.phases)}"


def _obstacle(result: Result, remedy: Remedy) -> str:
    if remedy.limit:
        return _limit_size(result.scenario, remedy.limit)
    assert remedy.phase
    name, phase = remedy.phase, result.scenario.phases[remedy.phase]
    if remedy.obstacle == "partitions":
        return f"{counted(phase.partitions or 0, 'partition')} at {name}"
    if remedy.obstacle == "skew":
        return f"one partition has {format_share(phase.hot_share)} of the records at {name}, and one thread works on it"
    if remedy.obstacle == "records":
        return f"{name} has only {counted(result.phases[name].handled.mean, 'record')} to work on"
    best = best_threads(phase)
    most = format_rate(float(max(phase.capacity([best, bounds.THREADS]))))
    if remedy.obstacle == "peak":
        return f"{name} peaks at {counted(best, 'thread')} and {most}, and is slower with more"
    bend = knee(phase)
    past = f"is past its knee at {counted(bend, 'thread')} and " if bend and bend < phase.most_threads else ""
    return f"{name} {past}can never exceed {most}"


def _tried(scenario: Scenario, remedy: Remedy) -> str:
    phases = scenario.phases

    def setting(name: str, count: int) -> str:
        now = phases[name].threads
        return f"{counted(count, 'thread')} at {name} " + (
            f"instead of {now:,}" if isinstance(now, int) else "throughout"
        )

    assert remedy.pace
    each = [setting(name, count) for name, count in remedy.threads.items()]
    settings = listed(each) if len(each) <= _MOST_SETTINGS else f"{each[0]}, and more at {len(each) - 1:,} others"
    if remedy.helps:
        return f"With {settings}, it {doing(remedy.pace)}."
    return f"With {settings}, next to nothing is gained."


def _advice(result: Result, found: Diagnosis) -> str:
    scenario, remedy, sentences = result.scenario, found.remedy, []
    if found.co_bottlenecks and found.pace.state != "stalls":
        sentences.append("Speeding up one of them alone gains next to nothing.")
    if remedy and remedy.obstacle:
        sentences.append(f"More threads will not help: {_obstacle(result, remedy)}.")
    if remedy and remedy.pace:
        sentences.append(_tried(scenario, remedy))
    if found.next_limit and found.next_pace:
        following = _culprits(scenario, (found.next_limit,))
        gone, then = "these are" if found.co_bottlenecks else f"{found.bottleneck} is", doing(found.next_pace)
        if remedy and remedy.helps and remedy.pace and doing(remedy.pace) == then:
            sentences.append(f"Then the next limit is {following}.")
        else:
            sentences.append(f"Once {gone} out of the way, it {then} and the next limit is {following}.")
    return " ".join(sentences)


def _tone(pace: Pace, steady: bool, goals_met: list[bool | None]) -> Tone:
    if pace.state in ("falls_behind", "stalls") or False in goals_met:
        return "error"
    thin = pace.state == "keeps_up" and (pace.headroom or 0) < _THIN_HEADROOM
    unsettled = pace.state in ("catches_up", "unfinished", "idle") or not steady
    return "warning" if thin or unsettled or None in goals_met else "good"


def verdict(result: Result, found: Diagnosis) -> Verdict:
    steady = has_steady_latency(result.scenario, found.pace)
    goals = tuple(check_goals(result, found.pace, steady))
    tone = _tone(found.pace, steady, [goal.met for goal in goals])
    return Verdict(tone, _headline(result, found), _advice(result, found), goals, tuple(caveats(result, found)), steady)
