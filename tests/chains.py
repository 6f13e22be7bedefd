"""Small and random scenarios for tests and benchmarks."""

import random

from etlviz.scenario import PHASE_KINDS, Scenario, parse, require_runnable


def constant(time, threads=1, **more):
    return {"threads": threads, "time": time, "noise": {"cv": 0}, **more}


def exponential(time, threads=1, **more):
    return {"threads": threads, "time": time, "noise": {"family": "gamma", "cv": 1}, **more}


def single(source, pipeline, **top) -> Scenario:
    """One pipeline, `work`, from the pool `in` to the pool `out`."""
    line = {"from": "in", "to": "out", **pipeline}
    return parse({"pools": {"in": source, "out": {}}, "pipelines": {"work": line}, **top})


def _random_phase(rng, is_first, features, seconds):
    threads, rate = rng.choice([1, 2, 4, 8]), rng.uniform(60, 400)
    phase = rng.choice(
        [
            {"time": threads / rate},
            {"curve": {"family": rng.choice(["exponential", "rational"]), "t_max": 2 * rate, "k": threads}},
            {"uniform": [0.5 * threads / rate, 1.5 * threads / rate]},
        ]
    ) | {"threads": threads}
    if "uniform" not in phase:
        phase["noise"] = {"family": rng.choice(["gamma", "lognormal"]), "cv": rng.choice([0, 0.3, 1, 1.5])}
    if not is_first:
        phase["queue"] = rng.choice([0, 0, 2, 50])
    options = {
        "schedules": {"threads": [[0, threads], [seconds / 3, rng.choice([0, 1])], [seconds / 2, 2 * threads]]},
        "partitions": {"partitions": 3, "skew": rng.choice([None, 0.5, 0.9])},
        "batch": {"batch": {"size": rng.choice([2, 10]), "overhead": "5ms", "max_wait": rng.choice([None, 0, "50ms"])}},
        "cache": {"cache": {"hit_rate": 0.5, "time": rng.choice([0, "1ms"])}},
        "background": {"background": _random_background(rng, seconds)},
    }
    for name, keys in options.items():
        if name in features and rng.random() < 0.15:
            phase |= keys
    return phase


def _random_background(rng, seconds):
    scheduled, at_random = {"windows": [[seconds / 4, seconds / 2]]}, {"every": seconds / 8, "lasts": seconds / 16}
    return {"factor": 2} | rng.choice([scheduled, at_random])


def _random_failures(rng, seconds):
    return {
        "failures": {"mtbf": seconds / 4, "mttr": seconds / 40},
        "outages": rng.choice([[], [[seconds / 5, seconds / 4]]]),
        "replicas": rng.choice([1, 1, 2]),
    } | rng.choice([{}, {"resume": "restart", "recovery_points": {"every": seconds / 20, "cost": seconds / 500}}])


def _shape_pool(rng, pool, inputs, outputs, is_batch):
    if len(outputs) > 1:
        pool["split"] = rng.choice(["compete", "copy", "route"])
    if pool.get("split") == "route":
        weights = [rng.uniform(1, 4) for _ in outputs]
        for line, weight in zip(outputs.values(), weights, strict=True):
            line["share"] = weight / sum(weights)
    if len(inputs) > 1:
        pool["merge"] = rng.choice(["union", "union", "join", "lookup"])
    if pool.get("merge") == "lookup":
        pool["main"] = rng.choice(list(inputs))
    if inputs and outputs and rng.random() < 0.35:
        pool["capacity"] = rng.choice([1, 20, 500])
    elif inputs and outputs and is_batch and rng.random() < 0.2:
        pool["hold"] = "all"


ALL_FEATURES = ("schedules", "partitions", "batch", "cache", "background", "limits", "failures", "after")


def random_chain(rng: random.Random, *, seconds=10.0, most_pools=7, features=(), is_batch=None, **top) -> Scenario:
    """A runnable DAG with some 100 records/s for `seconds`, as a stream or a backlog. A few of them stall."""
    is_batch = rng.random() < 0.5 if is_batch is None else is_batch
    count = rng.randint(2, most_pools)
    sources = rng.randint(1, min(2, count - 1))
    edges = [(rng.randrange(target), target) for target in range(sources, count)]
    edges += [(source, rng.randrange(sources, count)) for source in range(sources) if source not in dict(edges)]
    edges += [(rng.randrange(target), target) for target in range(sources, count) if rng.random() < 0.4]
    pools = {f"p{index}": {} for index in range(count)}
    for index in range(sources):
        rate = rng.uniform(40, 200)
        varies = "schedules" in features and rng.random() < 0.4
        steps = {"rate": [[0, rate / 2], [seconds / 4, 2 * rate]], "repeat": seconds / 2} if varies else {"rate": rate}
        pools[f"p{index}"] = {"records": round(rate * seconds)} if is_batch else steps
    pipelines = {}
    for index, (source, target) in enumerate(sorted(edges)):
        kinds = [kind for kind in PHASE_KINDS if rng.random() < 0.6] or ["transform"]
        line = {"from": f"p{source}", "to": f"p{target}", "selectivity": rng.choice([1, 1, 1, 0.5, 1.5])}
        line |= {kind: _random_phase(rng, kind == kinds[0], features, seconds) for kind in kinds}
        if "failures" in features and rng.random() < 0.25:
            line |= _random_failures(rng, seconds)
        if "after" in features and is_batch and pipelines and rng.random() < 0.2:
            line["after"] = [rng.choice(list(pipelines))]
        pipelines[f"e{index}"] = line
    for name, pool in pools.items():
        inputs, outputs = ({key: e for key, e in pipelines.items() if e[end] == name} for end in ("to", "from"))
        _shape_pool(rng, pool, inputs, outputs, is_batch)
    phases = [f"{name}.{kind}" for name, line in pipelines.items() for kind in PHASE_KINDS if kind in line]
    limits = {
        f"limit{index}": {"phases": rng.sample(phases, min(2, len(phases)))}
        | rng.choice([{"rate": rng.uniform(80, 400)}, {"threads": rng.choice([1, 4])}])
        | ({"background": _random_background(rng, seconds)} if "background" in features and rng.random() < 0.3 else {})
        for index in range(rng.choice([0, 1, 2]) if "limits" in features else 0)
    }
    timing = {} if is_batch else {"duration": seconds}
    return require_runnable(parse({"pools": pools, "pipelines": pipelines, "limits": limits, **timing, **top}))
