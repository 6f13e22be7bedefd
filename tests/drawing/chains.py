"""Small chains written as `a>b b>c`."""

import random

from etlviz.scenario import parse


def chain(arrows, pools=None, pipelines=None, **others):
    """Pipelines are named after their ends (`ab`, then `ab'`), and pools with no input get a rate."""
    lines = {}
    for arrow in arrows.split():
        source, target = arrow.split(">")
        name = source + target
        while name in lines:
            name += "'"
        lines[name] = {"from": source, "to": target, "transform": {"time": "1ms"}} | (pipelines or {}).get(name, {})
    loaded = {line["to"] for line in lines.values()}
    names = dict.fromkeys(end for line in lines.values() for end in (line["from"], line["to"]))
    plain = {name: {} if name in loaded else {"rate": 50} for name in names}
    given = {name: plain.get(name, {}) | values for name, values in (pools or {}).items()}
    return parse({"duration": 10, "pools": plain | given, "pipelines": lines} | others)


def tangle(pipelines, seed=0):
    """A random chain in layers, with some pipelines that skip a layer and some in parallel."""
    rng = random.Random(seed)
    width = max(2, round(pipelines**0.5 * 0.8))
    arrows = []
    for index in range(pipelines):
        layer, row = divmod(index, width)
        nearby = min(max(row + rng.choice([-1, 0, 0, 0, 1]), 0), width - 1)
        start = max(layer - rng.choice([0] * 9 + [1]), 0)
        arrows.append(arrows[-1] if index % 23 == 22 else f"p{start}_{nearby}>p{layer + 1}_{row}")
    return chain(" ".join(arrows))
