"""Inputs running out, and what waits for that: sorts, lookups, joins, part-filled batches and `after`."""

from etlviz.engine.records.kernel import pools, threads
from etlviz.engine.records.kernel.agenda import ring_now, wake
from etlviz.engine.records.kernel.jit import cold, hot
from etlviz.engine.records.kernel.state import JOIN, LOOKUP, Row, Run


@hot
def _close_join(run: Run, pool: Row) -> None:
    pool.dead, pool.longest_inlet = True, 0
    for place in range(pool.writer_count):
        link = pools.writer(run, pool, place)
        inlet = run.backlogs[link.inlet]
        pool.unmatched += inlet.size
        inlet.size = inlet.length = 0
        wake(run, link.last)


@hot
def _has_ended(run: Run, pool: Row) -> bool:
    """Whether nothing more will enter, bar what a lookup at a target is keeping back."""
    for place in range(pool.writer_count):
        link = pools.writer(run, pool, place)
        if link.ended and pool.merge == JOIN and run.backlogs[link.inlet].size == 0:
            return True
        if link.ended and pool.merge == LOOKUP and not link.is_reference:
            return pool.references_left == 0
    return pool.merge != JOIN and pool.inputs_left == 0 and not pool.arriving


@cold
def review_pool(run: Run, pool: Row) -> None:
    pool.changed = False
    pools.measure(pool, run.clock[0].now)
    if not pool.ended and _has_ended(run, pool):
        pool.ended = True
        if pool.merge == JOIN:
            _close_join(run, pool)
    opens = not pool.open and pool.references_left == 0 and (pool.ended or not pool.holds)
    if opens:
        pool.open, pool.peak = True, max(pool.peak, pool.longest + pool.longest_inlet)
        for place in range(pool.writer_count if pool.merge == LOOKUP else 0):
            while run.backlogs[pools.writer(run, pool, place).inlet].size:
                pools.enter_from_inlet(run, pool, pools.writer(run, pool, place))
    for place in range(pool.reader_count):
        link = pools.reader(run, pool, place)
        if opens:
            threads.refresh(run, link.first)
        if pool.ended:
            ring_now(run, link.timer)


@hot
def _end(run: Run, link: Row) -> None:
    clock, pool = run.clock[0], run.pools[link.target]
    link.ended, link.ended_at = True, clock.now
    clock.live_links -= 1
    if clock.live_links == 0:
        clock.stop = min(clock.stop, clock.now + 1)
    pool.inputs_left -= 1
    pool.references_left -= link.is_awaited
    pool.changed = True
    ring_now(run, pool.timer)
    for place in range(link.follower_count):
        follower = run.links[run.members[link.followers + place]]
        follower.waits_for -= 1
        threads.refresh(run, follower.first)
        ring_now(run, follower.timer)


@cold
def review_link(run: Run, link: Row) -> None:
    """Once its input is used up, a link sends off part-filled batches in turn, and ends when it is empty."""
    pool = run.pools[link.source]
    if link.ended or link.waits_for or not pool.ended or run.backlogs[run.stages[link.first].intake].size:
        return
    for index in range(link.first, link.last + 1):
        run.stages[index].closing = True
    for index in range(link.first, link.last + 1):
        stage = run.stages[index]
        if run.backlogs[stage.intake].size:
            return
        if stage.gathered and not stage.flush:
            stage.flush = True
            wake(run, index)
        if stage.held or stage.gathered:
            return
    _end(run, link)
