"""The event loop."""

from etlviz.engine.records.kernel import (
    agenda,
    arrivals,
    background,
    endings,
    failures,
    limits,
    lots,
    pools,
    samples,
    stages,
    timetable,
)
from etlviz.engine.records.kernel.jit import cold, entry, hot, rarely, unsigned
from etlviz.engine.records.kernel.state import (
    ARRIVAL,
    BATCH_TIMER,
    LIMIT_TIMER,
    LINK_TIMER,
    POOL_TIMER,
    RUNNING,
    WORK,
    Row,
    Run,
)


@cold
def _set_off(run: Run) -> None:
    for index in range(len(run.pools)):
        arrivals.plan_next(run, run.pools[index])
    for index in range(len(run.links)):
        failures.draw_first_turns(run, run.links[index])
    for index in range(len(run.backgrounds)):
        if run.backgrounds[index].every:
            background.next_spell(run, run.backgrounds[index], True)


@hot
def _ring(run: Run, timer: Row) -> None:
    if timer.kind == POOL_TIMER:
        pool = run.pools[timer.owner]
        if pool.changed:
            endings.review_pool(run, pool)
        if pool.contested:
            lots.draw_reader(run, pool)
        if pool.scarce:
            lots.draw_writer(run, pool)
    elif timer.kind == LINK_TIMER:
        failures.review(run, run.links[timer.owner])
        endings.review_link(run, run.links[timer.owner])
    elif timer.kind == BATCH_TIMER:
        run.stages[timer.owner].flush = True
        agenda.wake(run, timer.owner)
    elif timer.kind == LIMIT_TIMER:
        limits.arbitrate(run)
    else:
        background.next_spell(run, run.backgrounds[timer.owner], False)


@hot
def _happen(run: Run, index: int) -> int:
    """Returns a stage to serve, or 0."""
    slot = run.slots[index]
    agenda.remove(run, index)
    run.clock[0].now = slot.due
    if slot.kind == WORK:
        return stages.finish(run, index)
    if slot.kind == ARRIVAL:
        pool = run.pools[slot.owner]
        pools.measure(pool, slot.due)
        pools.enter(run, pool, slot.due, unsigned(0))
        arrivals.plan_next(run, pool)
    else:
        _ring(run, slot)
    return unsigned(0)


@entry
def advance(run: Run, until: int, effort: int) -> int:
    """Run everything before the tick `until`, or as much as the effort allows. Returns why it stopped."""
    clock, status = run.clock[0], RUNNING
    if clock.serial == 0:
        _set_off(run)
    clock.stop, clock.effort_limit = clock.now, clock.effort + effort
    while clock.effort < clock.effort_limit and status == RUNNING:
        clock.effort += 1
        index = agenda.earliest(run)
        if rarely(run.slots[index].due >= clock.stop):
            status, stage = timetable.attend(run, until, run.slots[index].due), unsigned(0)
        else:
            stage = _happen(run, index)
        while stage or clock.woken:
            if not stage:
                stage = clock.woken
                clock.woken, run.stages[stage].woken = run.stages[stage].next_woken, False
            stages.serve(run, stage)
            stage = unsigned(0)
    samples.read_counters(run, len(run.samples) - 1)
    for link in range(len(run.links)):
        failures.account(run.links[link], clock.now)
    return status
