"""What the threads are doing between two events."""

from dataclasses import dataclass

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow.groups import Flags
from etlviz.engine.flow.network import Network
from etlviz.engine.flow.rates import BELOW, Conditions, Rates
from etlviz.engine.flow.settings import Settings


@dataclass(frozen=True)
class Activity:
    busy: Array  # [phase] threads
    blocked: Array  # [phase] threads
    used: Array  # [limit]
    effort: Array  # [stage] the share of its top speed, or 1 while something holds it back
    shut_in: Flags  # [stage] it holds records and has no room at all for them


def _time_per_record(network: Network, settings: Settings, flow: Array, has_backlog: Flags) -> Array:
    """Batches that go after their longest wait share their overhead among fewer records."""
    if not settings.has_part_batches:
        return settings.time
    filled, first = np.fmin(settings.lump, 1 + flow * settings.max_wait), network.first_phases
    filled[first] = np.where(has_backlog, settings.lump[first], filled[first])
    return settings.own_time + settings.overhead / filled


def activity(
    network: Network,
    settings: Settings,
    given: Conditions,
    rates: Rates,
    running: Array,
    is_open: Flags,
    seen: Array,
    was_shut_in: Flags,
) -> Activity:
    """`seen` holds the blocked threads that a short run of a knot showed, or NaN."""
    spread, rate, has_backlog = network.phases.spread, rates.rate, network.readers.spread(given.waiting)
    flow, on_duty = spread(rate) * settings.passage, spread(running)
    at_most = settings.working * on_duty
    busy = np.minimum(flow * _time_per_record(network, settings, flow, has_backlog), at_most)

    # A stage with a paused phase has no speed, and is blocked up to that phase once records come.
    is_paused = (settings.speed == 0) & is_open & (has_backlog | (network.out_of.spread(rates.inflow) > 0))
    effort = np.where(settings.speed > 0, rate / (settings.speed * running + 1e-300), is_paused)
    blocked = settings.blocked * spread(effort) ** settings.steepness * on_duty
    wanted = np.minimum(given.ceiling, rates.offer) * BELOW
    held = rate < wanted
    shut_in = (rates.room == 0) & ((wanted > 0) | is_paused | was_shut_in)  # even once its source has run dry
    if held.any() or shut_in.any():
        no_room = (rates.room < wanted) | shut_in
        stuck = (spread(no_room) | (spread(held) & network.behind_limit)) & (settings.passage > 0)
        blocked, effort = np.where(stuck, at_most, blocked), np.where(held, 1, effort)
    blocked = np.minimum(np.where(np.isnan(seen), blocked, seen * on_duty), at_most - busy)

    used = given.allowed
    if len(used):
        uses = np.where(network.use_counts_threads, busy[network.use_phase], flow[network.use_phase])
        used = np.minimum(network.limits.sum(network.uses.sum(uses)), given.allowed)
    return Activity(busy, blocked, used, effort, shut_in)


def share_with_work(network: Network, doing: Activity, stranded: Flags) -> Array:
    """The share of the time that each pipeline holds a record: as one server, or as many that seldom queue."""
    at_work = network.pipelines.sum(network.phases.sum(doing.busy))
    return np.maximum(network.pipelines.max(np.maximum(doing.effort, stranded)), -np.expm1(-at_work)).clip(0, 1)
