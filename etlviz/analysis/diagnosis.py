"""From a result to what limits the chain: at a glance from measured loads, or confirmed by experiment."""

from contextlib import suppress
from dataclasses import replace

from etlviz import pacing
from etlviz.analysis import sizing
from etlviz.analysis.bottleneck import bottlenecks
from etlviz.analysis.findings import Diagnosis
from etlviz.analysis.pace import Examination, examine
from etlviz.analysis.remedy import next_limit, remedy
from etlviz.engine import Result
from etlviz.scenario import InputError


def _from_loads(result: Result, seen: Examination) -> Diagnosis:
    if (found := seen.suspects) is None:
        paused = [name for name, phase in result.scenario.phases.items() if phase.thread_steps[-1][1] == 0]
        names = paused if seen.pace.state == "stalls" else []
    else:
        lead = found.ranked[0]
        names = list(found.tied) if lead in found.tied else [lead]
    return Diagnosis(seen.pace, names[0] if names else None, tuple(names[1:]))


def glance(result: Result) -> Diagnosis:
    """A diagnosis for the price of one short run at most."""
    return _from_loads(result, examine(result))


def diagnose(result: Result) -> Diagnosis:
    events = sizing.effort(result.scenario)
    with pacing.part(0, 0.15):
        seen = examine(result, events)
    found = _from_loads(result, seen)
    if seen.aim is None:
        return replace(found, confirmed=True)
    with suppress(InputError):  # a faster variant of the largest scenario allowed can be more work than is allowed
        with pacing.part(0.15, 0.7):
            names = bottlenecks(seen, events)
        found = Diagnosis(seen.pace, names[0], tuple(names[1:]), confirmed=True)
        with pacing.part(0.7, 0.85):
            found = replace(found, remedy=remedy(result, seen.pace, names, events))
        with pacing.part(0.85, 1):
            following, pace = next_limit(result, seen.pace, names, events)
        found = replace(found, next_limit=following, next_pace=pace)
    return found
