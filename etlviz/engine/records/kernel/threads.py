"""A stage's threads: taken, set to work, released, and changed in number."""

from etlviz.engine.records.kernel.agenda import after, schedule, wake
from etlviz.engine.records.kernel.chance import draw, step_back
from etlviz.engine.records.kernel.jit import cold, hot, rarely, unsigned
from etlviz.engine.records.kernel.state import NEVER, UNUSED, WORK, Row, Run


@hot
def new_slot(run: Run, owner: int, birth: int, visit: int) -> int:
    clock = run.clock[0]
    index = clock.free_slot
    if index:
        clock.free_slot = run.slots[index].next
    else:
        index = clock.fresh_slot
        clock.fresh_slot += 1
    slot = run.slots[index]
    slot.owner, slot.birth, slot.began, slot.visit, slot.sibling = owner, birth, NEVER, visit, 0
    slot.kind, slot.hot, slot.pending, slot.frees_thread, slot.paid = WORK, 0, False, False, False
    return index


@hot
def free_slot(run: Run, index: int) -> None:
    clock, slot = run.clock[0], run.slots[index]
    slot.kind, slot.next, clock.free_slot = UNUSED, clock.free_slot, index


@hot
def account_duty(stage: Row, now: int) -> None:
    """Call before the threads or `halted` change. A thread that was taken away is on duty until it lets go."""
    elapsed = float(now - stage.duty_since)
    stage.paid_area += stage.threads * elapsed
    stage.duty_area += 0 if stage.halted else stage.duty * elapsed
    stage.duty_since = now


@hot
def hold(stage: Row, now: int) -> None:
    stage.held += 1
    stage.held_area -= now


@hot
def release(stage: Row, now: int, was_hot: int) -> None:
    stage.held -= 1
    stage.held_area += now
    stage.hot_busy -= was_hot
    if rarely(stage.held >= stage.threads):
        account_duty(stage, now)
        stage.duty = stage.held


@hot
def draw_next_time(run: Run, stage: Row) -> None:
    """A plain stage draws one record ahead, so that the processor need not wait for the draw to schedule it."""
    stage.next_time = after(0, stage.mean * stage.slowdown * draw(run, stage.stream, stage.table))


@hot
def redraw_next_time(run: Run, stage: Row) -> None:
    """Call after the mean, the noise or the slowdown changes."""
    if not stage.special:
        step_back(run, stage.stream)
        draw_next_time(run, stage)


@hot
def begin_work(run: Run, stage: Row, index: int, ticks: int) -> None:
    now, slot = run.clock[0].now, run.slots[index]
    stage.busy += 1
    stage.busy_area -= now
    slot.began = min(slot.began, now)
    schedule(run, index, min(now + ticks, NEVER))


@hot
def end_work(stage: Row, now: int) -> None:
    stage.busy -= 1
    stage.busy_area += now


@cold
def _refresh(run: Run, index: int) -> None:
    stage = run.stages[index]
    gated = stage.is_first and (run.links[stage.link].waits_for > 0 or not run.pools[stage.pool].open)
    stage.allowed = 0 if gated or stage.halted else stage.working
    wake(run, index)


@hot
def refresh(run: Run, index: int) -> None:
    """Work out again how many threads may be in use, and let the stage move."""
    _refresh(run, unsigned(index))


@cold
def set_threads(run: Run, change: Row) -> None:
    stage = run.stages[change.target]
    account_duty(stage, run.clock[0].now)
    if stage.contested:
        run.pools[stage.pool].appetite += (change.working - stage.working) * stage.batch_size
    stage.threads, stage.working, stage.mean, stage.table = change.value, change.working, change.mean, change.table
    stage.duty = max(stage.threads, stage.held)
    redraw_next_time(run, stage)
    refresh(run, change.target)
