"""Failures, outages, restarts and recovery points. Any of them halts a whole pipeline, with its records in place.

After a restart the pipeline spends the lost time again before it goes on, so nothing is lost or loaded twice.
"""

import math

from etlviz.engine.records.kernel import limits, threads, tracers
from etlviz.engine.records.kernel.agenda import reschedule
from etlviz.engine.records.kernel.chance import EXPONENTIAL, draw
from etlviz.engine.records.kernel.jit import cold, hot
from etlviz.engine.records.kernel.stages import has_work
from etlviz.engine.records.kernel.state import LOOKS_PER_EVENT, NEVER, WORK, Row, Run


@cold
def account(link: Row, now: int) -> None:
    """Run the link's clocks up to now, in the state that it has been in."""
    elapsed, link.since = now - link.since, now
    link.repair_left -= float(elapsed) * (link.replicas - link.up)
    if link.up == 0:
        link.repair_time += elapsed
    if link.up == 0 or link.outages:
        link.down_time += elapsed
    elif link.has_work:
        link.exposed_time += elapsed
        link.life -= float(elapsed) * link.up
        if link.is_writing:
            link.writing -= elapsed
        elif link.redo > 0:
            link.redo -= elapsed
            link.redone_time += elapsed
            link.redone_records += elapsed * link.redo_rate
        else:
            link.progress += elapsed


@hot
def held_area(stage: Row, now: int) -> float:
    return stage.held_area + (0 if stage.halted else float(stage.held) * now)


@hot
def _lose_progress(run: Run, link: Row) -> None:
    """The records since the last recovery point are all at hand, so redoing them skips any waiting for input."""
    records = max(run.stages[link.first].taken - link.saved_taken, 1)
    fullest = passage = 0.0
    for index in range(link.first, link.last + 1):
        stage = run.stages[index]
        at_once = max(min(stage.working, -(-records // stage.batch_size)), 1)
        at_once = min(at_once, 1 / stage.hot_share) if stage.window else at_once
        fullest = max(fullest, (held_area(stage, run.clock[0].now) - stage.saved_area) / at_once)
        passage += stage.overhead + stage.mean * stage.batch_size
    link.redo, link.is_writing = int(min(link.progress, fullest + passage)), False
    link.redo_rate = records / max(link.redo, 1)
    link.points_used += link.points > 0


@hot
def _save_progress(run: Run, link: Row) -> None:
    link.is_writing, link.progress, link.saved_taken = False, 0, run.stages[link.first].taken
    link.points += 1
    for index in range(link.first, link.last + 1):
        run.stages[index].saved_area = held_area(run.stages[index], run.clock[0].now)


@cold
def _put_work_aside(run: Run, link: Row) -> None:
    now = run.clock[0].now
    run.clock[0].effort += run.clock[0].fresh_slot // LOOKS_PER_EVENT
    for index in range(run.clock[0].fresh_slot):
        slot = run.slots[index]
        if slot.pending and slot.kind == WORK and link.first <= slot.owner <= link.last:
            stage = run.stages[slot.owner]
            reschedule(run, index, NEVER)
            run.clock[0].effort += 2
            threads.end_work(stage, now)
            limits.give_back(run, stage)
            limits.put_aside(run, stage, index, (slot.due - now) / stage.slowdown)


@cold
def _set_halted(run: Run, link: Row, halted: bool) -> None:
    now, link.halted = run.clock[0].now, halted
    if halted:
        _put_work_aside(run, link)
    for index in range(link.first, link.last + 1):
        stage = run.stages[index]
        threads.account_duty(stage, now)
        stage.held_area += float(stage.held) * (now if halted else -now)
        stage.halted = halted
        threads.refresh(run, index)
        while not halted and stage.wait_head and not stage.limit_count:
            limits.resume_next(run, stage)
        if not halted and stage.wait_head:
            limits.claim(run, index)


@hot
def _ticks_to_next_turn(link: Row) -> float:
    wait = link.repair_left / (link.replicas - link.up) if link.up < link.replicas else math.inf
    if link.up and link.has_work and not link.outages:
        wait = min(wait, link.life / link.up)
        if link.is_writing:
            wait = min(wait, link.writing)
        elif link.redo > 0:
            wait = min(wait, link.redo)
        elif link.every:
            wait = min(wait, link.every + 1 - link.progress)  # a tick late, so work that ends on time needs no point
    return max(wait, 0.0)


@cold
def review(run: Run, link: Row) -> None:
    """Let whatever is due happen, halt or resume the link, and set its timer for the next turn."""
    now = run.clock[0].now
    account(link, now)
    link.has_work = run.stages[link.first].fallible and has_work(run, link)
    if link.up < link.replicas and link.repair_left <= 0:
        link.up += 1
        link.repair_left = link.mttr * draw(run, link.stream + 1, EXPONENTIAL)
    if link.up and link.life <= 0:
        link.up -= 1
        link.life = link.mtbf * draw(run, link.stream, EXPONENTIAL)
        link.failures += link.up == 0
        if link.up == 0 and link.restarts:
            _lose_progress(run, link)
    if link.up and link.has_work and not link.is_writing and link.redo <= 0 and 0 < link.every < link.progress:
        link.is_writing, link.writing = True, link.cost
    if link.is_writing and link.writing <= 0:
        _save_progress(run, link)
    stopped = link.up == 0 or link.outages > 0 or link.redo > 0
    tracers.log_stop(run.clock[0], run.visits, link, stopped)
    halted = stopped or link.is_writing
    if halted != link.halted:
        _set_halted(run, link, halted)
    reschedule(run, link.timer, now + math.ceil(min(_ticks_to_next_turn(link), NEVER)))


@cold
def draw_first_turns(run: Run, link: Row) -> None:
    link.life = link.mtbf * draw(run, link.stream, EXPONENTIAL) if link.mtbf else math.inf
    link.repair_left = link.mttr * draw(run, link.stream + 1, EXPONENTIAL)
