"""How work reaches each pipeline: all that a policy knows of the graph. It says nothing of arrivals."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from etlviz.analysis.rates import output_shares
from etlviz.engine.demand import records_per_input
from etlviz.scenario import Scenario, wiring


@dataclass(frozen=True)
class Feed:
    name: str
    phases: slice
    loads: tuple[float, ...]  # records through each phase, for one into the pipeline
    pool: int
    of_arrivals: float  # its share of what enters its pool, if that is a source
    of_backlog: float  # its share of the backlog that it sees: less than 1 where pipelines compete
    inputs: tuple[tuple[int, float], ...]  # earlier feeds, and what it gets for each record into them

    def waiting(self, queue: Sequence[float]) -> float:
        """Records in its pool and between its phases, counted as records into the pipeline."""
        first, *later = queue[self.phases]
        inside = sum(count / load for count, load in zip(later, self.loads[1:], strict=True) if load)
        return first * self.of_backlog + inside


def feeds_of(scenario: Scenario) -> list[Feed]:
    """From upstream to downstream."""
    wires, lines = wiring(scenario), scenario.pipelines
    ends = dict(zip(lines, accumulate(len(line.phases) for line in lines.values()), strict=True))
    pool_place = {name: index for index, name in enumerate(scenario.pools)}
    place: dict[str, int] = {}
    feeds: list[Feed] = []
    for name in wires.order:
        pool, outputs = scenario.pools[name], wires.outputs[name]
        inputs = [line for line in wires.inputs[name] if pool.merge != "lookup" or line == pool.main]
        inputs = [] if pool.rate else inputs  # what they load is then measured with the arrivals
        matched = 1 / len(inputs) if pool.merge == "join" and inputs else 1.0
        for line, share in zip(outputs, output_shares(scenario, pool, outputs, None), strict=True):
            loads, place[line] = tuple(records_per_input(lines[line]).values()), len(feeds)
            feeds.append(
                Feed(
                    name=line,
                    phases=slice(ends[line] - len(loads), ends[line]),
                    loads=loads,
                    pool=pool_place[name],
                    of_arrivals=0.0 if inputs else share,
                    of_backlog=share if pool.split == "compete" else 1.0,
                    inputs=tuple((place[other], share * matched * lines[other].selectivity) for other in inputs),
                )
            )
    return feeds


def passed_down(feeds: Sequence[Feed], own: Sequence[float]) -> list[float]:
    """Each feed's own amount, plus what will reach it of the amounts upstream."""
    totals: list[float] = []
    for feed, amount in zip(feeds, own, strict=True):
        for earlier, gain in feed.inputs:
            amount += gain * totals[earlier]
        totals.append(amount)
    return totals


def offered(feeds: Sequence[Feed], entering: Sequence[float]) -> list[float]:
    """What reaches each feed when so much enters each source, with nothing in the way."""
    return passed_down(feeds, [feed.of_arrivals * entering[feed.pool] for feed in feeds])
