"""Shared limits. A thread with a record waits until all its stage's limits let it work.

A rate is a token bucket that holds a second's worth and starts empty. Waiting stages are served so that they get
equal threads of a thread limit, and equal records of a rate.
"""

import math

from etlviz.engine.records.kernel.agenda import after, reschedule, ring_now
from etlviz.engine.records.kernel.jit import cold, hot, signed
from etlviz.engine.records.kernel.state import LOOKS_PER_EVENT, NEVER, TICKS, Row, Run
from etlviz.engine.records.kernel.threads import begin_work


@hot
def _limit(run: Run, stage: Row, place: int) -> Row:
    return run.limits[run.members[stage.limits + place]]


@hot
def put_aside(run: Run, stage: Row, index: int, ticks: float) -> None:
    """Keep a slot, with this much work left, until it may go on."""
    slot = run.slots[index]
    slot.due, slot.next = after(0, ticks), 0
    if stage.wait_head:
        run.slots[stage.wait_tail].next = index
    else:
        stage.wait_head = index
    stage.wait_tail = index


@hot
def resume_next(run: Run, stage: Row) -> None:
    index = stage.wait_head
    stage.wait_head = run.slots[index].next
    begin_work(run, stage, index, after(0, run.slots[index].due * stage.slowdown))


@hot
def claim(run: Run, index: int) -> None:
    """Ask the stage's limits for the slots that it has put aside."""
    clock, stage = run.clock[0], run.stages[index]
    if not stage.claiming:
        stage.claiming, run.members[clock.claimants] = True, index
        clock.claimants += 1
        for place in range(stage.limit_count):  # no credit for the time that it asked for nothing
            stage.served = max(stage.served, _limit(run, stage, place).floor)
    ring_now(run, clock.limit_timer)


@cold
def give_back(run: Run, stage: Row) -> None:
    for place in range(stage.limit_count):
        _limit(run, stage, place).in_use -= 1
    if stage.thread_limited and run.clock[0].claimants:
        ring_now(run, run.clock[0].limit_timer)


@hot
def _free_at(run: Run, stage: Row) -> int:
    moment = 0
    for place in range(stage.limit_count):
        limit = _limit(run, stage, place)
        if limit.in_use >= limit.threads:
            return NEVER
        if not run.slots[stage.wait_head].paid:
            moment = max(moment, math.ceil(min(limit.paid_until, NEVER)))
    return moment


@hot
def _goes_before(stage: Row, other: Row) -> bool:
    if stage.thread_limited and other.thread_limited and stage.busy != other.busy:
        return stage.busy < other.busy
    return stage.served < other.served


@hot
def _grant(run: Run, stage: Row) -> None:
    slot = run.slots[stage.wait_head]
    records, slot.paid = 0 if slot.paid else signed(slot.copies), True
    for place in range(stage.limit_count):
        limit = _limit(run, stage, place)
        cost = records * limit.cost * limit.slowdown
        limit.in_use += 1
        limit.floor = stage.served
        limit.spent += cost
        limit.paid_until = max(limit.paid_until, run.clock[0].now - TICKS) + cost
    stage.served += records
    resume_next(run, stage)


@cold
def arbitrate(run: Run) -> None:
    """Let everything work that may, and come back when a rate next allows more."""
    clock = run.clock[0]
    while True:
        winner, soonest, place = 0, NEVER, 0
        clock.effort += clock.claimants // LOOKS_PER_EVENT
        while place < clock.claimants:
            index = run.members[place]
            stage = run.stages[index]
            if stage.halted or not stage.wait_head:
                clock.claimants -= 1
                stage.claiming, run.members[place] = False, run.members[clock.claimants]
                continue
            moment = _free_at(run, stage)
            if moment > clock.now:
                soonest = min(soonest, moment)
            elif not winner or _goes_before(stage, run.stages[winner]):
                winner = signed(index)
            place += 1
        if not winner:
            reschedule(run, clock.limit_timer, soonest)
            return
        _grant(run, run.stages[winner])
