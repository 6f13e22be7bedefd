"""Answers that several tests read, and small chains with known ones."""

from functools import cache

from etlviz.analysis.answer import answer, answers
from etlviz.scenario import load, parse
from tests.chains import single


@cache
def preset_answers(name):
    return list(answers(load(name)))


def preset(name):
    return preset_answers(name)[-1]


def one_phase(source, phase=None, duration=60, engine="auto", pipeline=None, **top):
    """The answer for `work.load` alone; by default it passes 100 records/s."""
    line = {"load": phase or {"time": "10ms"}, **(pipeline or {})}
    return answer(single(source, line, **{"duration": duration, "replications": 4} | top), engine)


def chain(pools, pipelines, **top):
    """Pipelines are `name: (from, to, load phase[, other keys])`; pools that are not described are plain."""
    lines = {
        name: {"from": source, "to": target, "load": phase, **(more[0] if more else {})}
        for name, (source, target, phase, *more) in pipelines.items()
    }
    plain = {line[end]: {} for line in lines.values() for end in ("from", "to")}
    return parse({"pools": plain | pools, "pipelines": lines, "replications": 2, **top})
