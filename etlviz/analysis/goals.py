"""Whether a result meets the scenario's goal."""

from collections.abc import Iterator

from etlviz.analysis.chance import Chance
from etlviz.analysis.findings import GoalCheck, Pace
from etlviz.analysis.mishaps import is_random
from etlviz.engine import Estimate, Result
from etlviz.scenario.units import counted, format_rate, format_share, format_time

LATE_SHARE_ALLOWED = 0.01
_OPENINGS = {True: "Meets", False: "Misses", None: "Too close to call on"}


def _within(figure: Estimate, most: float) -> bool | None:
    """None when the interval lies on both sides."""
    return True if figure.high <= most else False if figure.low > most else None


def _throughput(result: Result, pace: Pace, goal: float) -> GoalCheck:
    figure, aim = result.throughput, f"the goal of {format_rate(goal)}"
    if pace.state == "keeps_up" and pace.headroom is not None and figure.low < goal:
        # It passes only what arrives, so the question is what it could pass.
        most = figure.mean * (1 + pace.headroom)
        opening = "Can meet" if most >= goal else "Misses"
        return GoalCheck(
            "throughput", most >= goal, f"{opening} {aim}: given enough arrivals, it passes {format_rate(most)}."
        )
    met = True if figure.low >= goal else None if figure.high >= goal else False
    return GoalCheck("throughput", met, f"{_OPENINGS[met]} {aim}, at {format_rate(pace.throughput)}.")


def _by_luck(aim: str, judged: int, runs: int) -> str:
    if judged < runs:
        return f"Meets {aim} on average; see Failures for the chance."
    least = Chance(runs, runs).low
    return f"Meets {aim} in {runs} of {counted(runs, 'run')}, which shows a chance above {least:.0%}; see Failures."


def _deadline(result: Result, pace: Pace, goal: float) -> GoalCheck:
    aim = f"the deadline of {format_time(goal)}"
    finish = pace.backlog.done_time if pace.backlog and not result.scenario.is_finite else pace.finish_time
    if finish is None:
        cut_short = result.scenario.is_finite and pace.state != "stalls" and (result.scenario.duration or 0) < goal
        if cut_short or pace.state in ("keeps_up", "flat_out", "idle"):
            return GoalCheck("finish_by", None, f"The run does not finish, so {aim} cannot be judged.")
        return GoalCheck("finish_by", False, f"Misses {aim}.")
    in_time = (result.finish_time.values <= goal).tolist() if result.finish_time else [finish <= goal]
    if any(in_time) and not all(in_time):
        return GoalCheck("finish_by", None, f"Meets {aim} in only {sum(in_time)} of {len(in_time)} runs.")
    if finish > goal:
        return GoalCheck("finish_by", False, f"Misses {aim} by {format_time(finish - goal)}.")
    if pace.backlog and (latest := pace.backlog.latest_cleared_time or 0) > goal:
        return GoalCheck(
            "finish_by", None, f"Meets {aim} only on average: the slowest run takes {format_time(latest)}."
        )
    if result.finish_time and not _within(result.finish_time, goal):
        return GoalCheck("finish_by", None, f"{_OPENINGS[None]} {aim}.")
    if is_random(result.scenario):  # a few lucky runs are no promise
        return GoalCheck("finish_by", True, _by_luck(aim, len(in_time), result.replications))
    return GoalCheck("finish_by", True, f"Meets {aim} with {format_time(goal - finish)} to spare.")


def _latency(result: Result, pace: Pace, goal: float, steady: bool) -> GoalCheck:
    figure, aim = result.latency.p95, f"the goal of 95% within {format_time(goal)}"
    if not steady and pace.state != "catches_up":
        return GoalCheck("latency_p95", False, f"Misses {aim}: latency keeps growing.")
    if not figure.known:
        return GoalCheck("latency_p95", None, f"There is no latency figure to judge {aim}.")
    met = _within(figure, goal)
    return GoalCheck("latency_p95", met, f"{_OPENINGS[met]} {aim}, at {format_time(figure.mean)}.")


def _freshness(result: Result, pace: Pace, goal: float) -> GoalCheck:
    late, aim = result.totals.late_share, f"the freshness goal of {format_time(goal)}"
    met = _within(late, LATE_SHARE_ALLOWED)
    if met is not False and pace.state in ("falls_behind", "stalls"):
        return GoalCheck("freshness", False, f"Misses {aim} sooner or later, as its backlog keeps growing.")
    if not late.known:
        return GoalCheck("freshness", None, f"There is no latency figure to judge {aim}.")
    share = f"{format_share(late.mean)} of" if late.mean else "no"
    return GoalCheck("freshness", met, f"{_OPENINGS[met]} {aim}: {share} records are late.")


def check_goals(result: Result, pace: Pace, steady_latency: bool) -> Iterator[GoalCheck]:
    goal = result.scenario.goal
    if goal.throughput:
        yield _throughput(result, pace, goal.throughput)
    if goal.finish_by:
        yield _deadline(result, pace, goal.finish_by)
    if goal.latency_p95:
        yield _latency(result, pace, goal.latency_p95, steady_latency)
    if goal.freshness:
        yield _freshness(result, pace, goal.freshness)
    if goal.thread_budget:
        used = result.scenario.total_threads
        met = used <= goal.thread_budget
        text = f"{'Within' if met else 'Over'} the budget of {counted(goal.thread_budget, 'thread')}, with {used:,}."
        yield GoalCheck("thread_budget", met, text)
