"""Records moving through a pipeline: finishing work, blocking, and being taken by the next stage."""

from etlviz.engine.records.kernel import backlogs, batches, limits, pools, threads, tracers
from etlviz.engine.records.kernel.agenda import ring_now
from etlviz.engine.records.kernel.chance import uniform
from etlviz.engine.records.kernel.jit import hot, rarely, unsigned
from etlviz.engine.records.kernel.partitions import has_free_partition
from etlviz.engine.records.kernel.state import FILTERED, Row, Run


@hot
def _select(run: Run, stage: Row) -> int:
    copies = stage.whole + (uniform(run, stage.select_stream) < stage.chance)
    stage.filtered += copies == 0
    stage.created += max(copies - 1, 0)
    run.clock[0].effort += max(copies - 1, 0)
    return copies


@hot
def _note_finish(run: Run, leader: Row, slot: Row) -> None:
    visit = run.visits[slot.visit]
    visit.finished = run.clock[0].now
    visit.started = leader.began
    if slot.copies == 0:
        visit.fate, visit.left = FILTERED, visit.finished


@hot
def _start(run: Run, stage: Row, slot: int) -> None:
    threads.hold(stage, run.clock[0].now)
    threads.begin_work(run, stage, slot, stage.next_time)
    threads.draw_next_time(run, stage)


@hot
def finish(run: Run, index: int) -> int:
    """Work on a record, or a batch, is done. Returns the stage to serve."""
    now, slot = run.clock[0].now, run.slots[index]
    owner = slot.owner
    stage = run.stages[owner]
    threads.end_work(stage, now)
    if stage.passes_straight_on and not rarely(slot.visit):  # a short cut for the commonest case, with the same effect
        following = run.stages[owner + 1]
        if following.held < following.allowed:
            stage.handled += 1
            stage.passed += 1
            following.taken += 1
            threads.release(stage, now, 0)
            slot.owner += 1
            _start(run, following, index)
            return owner
    return _join_finished_line(run, stage, index)


@hot
def _join_finished_line(run: Run, stage: Row, index: int) -> int:
    now, leader = run.clock[0].now, run.slots[index]
    owner, was_hot, last_kept = leader.owner, leader.hot, unsigned(0)
    if rarely(stage.limit_count):
        limits.give_back(run, stage)
    while index:
        slot = run.slots[index]
        stage.handled += 1
        slot.copies = _select(run, stage) if stage.selects else 1
        if rarely(slot.visit):
            _note_finish(run, leader, slot)
        if slot.copies:
            run.slots[stage.done_tail if stage.done else index].next = index  # no branch to mispredict
            stage.done_head = stage.done_head if stage.done else index
            stage.done += slot.copies
            stage.done_tail = last_kept = index
        else:
            threads.free_slot(run, index)
        index = slot.sibling
    if not last_kept:
        threads.release(stage, now, was_hot)
        return owner
    run.slots[last_kept].frees_thread, run.slots[last_kept].hot = True, was_hot
    return unsigned(owner + (not stage.is_last))


@hot
def _hand_over(run: Run, stage: Row) -> tuple[int, int]:
    """The first finished record leaves. Its thread is free once the last of its copies, or of its batch, has left."""
    index = stage.done_head
    slot, visit = run.slots[index], unsigned(0)
    stage.done -= 1
    stage.passed += 1
    slot.copies -= 1
    if slot.copies == 0:
        visit, stage.done_head = slot.visit, slot.next
        if rarely(visit):
            run.visits[visit].left = run.clock[0].now
        if slot.frees_thread:
            threads.release(stage, run.clock[0].now, slot.hot)
        threads.free_slot(run, index)
    return slot.birth, visit


@hot
def _unload(run: Run, stage: Row) -> None:
    link = run.links[stage.link]
    pool = run.pools[link.target]
    while stage.done:
        room = pools.room(run, pool, link)
        if room <= 0:
            return
        if rarely(pool.scarce) and room <= pool.writer_count:  # the last places go by lot
            if not stage.may_load:
                ring_now(run, pool.timer)
                return
            stage.may_load = False
        birth, visit = _hand_over(run, stage)
        pools.receive(run, pool, link, birth, visit)


@hot
def _take(run: Run, index: int) -> tuple[int, int]:
    stage = run.stages[index]
    if stage.is_first:
        if rarely(stage.taken == 0):
            run.links[stage.link].started = run.clock[0].now
        return pools.leave(run, run.pools[stage.pool], stage)
    if run.backlogs[stage.intake].size:
        return backlogs.pop(run, run.backlogs[stage.intake])
    birth, visit = _hand_over(run, run.stages[unsigned(index - 1)])
    if rarely(visit):
        visit = tracers.open_visit(run.clock[0], run.visits, visit, stage.pool)
    return birth, visit


@hot
def _fill_threads(run: Run, index: int) -> None:
    stage, now = run.stages[index], run.clock[0].now
    while stage.held < stage.allowed:
        supply = run.backlogs[stage.intake].size + (0 if stage.is_first else run.stages[unsigned(index - 1)].done)
        if supply == 0 or (rarely(stage.special) and not has_free_partition(run, stage, supply)):
            if rarely(stage.flush):
                batches.launch(run, index)
            return
        if rarely(stage.contested) and supply <= run.pools[stage.pool].appetite:  # too few for everyone: they go by lot
            if not stage.may_take:
                ring_now(run, run.pools[stage.pool].timer)
                if rarely(stage.flush):
                    batches.launch(run, index)
                return
            stage.may_take = False
        birth, visit = _take(run, index)
        stage.taken += 1
        if rarely(visit):
            run.visits[visit].stage, run.visits[visit].taken = index, now
        slot = threads.new_slot(run, index, birth, visit)
        if rarely(stage.special):
            batches.gather(run, index, slot)
        else:
            _start(run, stage, slot)


@hot
def has_work(run: Run, link: Row) -> bool:
    return run.stages[link.first].held + run.stages[(link.first + link.last) >> 1].held + run.stages[link.last].held > 0


@hot
def serve(run: Run, index: int) -> None:
    """Move all that can move into and out of this stage, then do the same upstream for as far as threads are free."""
    stage = run.stages[index]
    if rarely(stage.halted):
        return
    if stage.is_last and stage.done:
        _unload(run, stage)
    while True:
        _fill_threads(run, index)
        if stage.is_first:
            break
        queue, places = run.backlogs[stage.intake], stage.places
        index = unsigned(index - 1)
        stage = run.stages[index]
        while stage.done and queue.size < places:
            birth, visit = _hand_over(run, stage)
            backlogs.push(run, queue, birth, visit)
        if stage.held >= stage.allowed:
            break
    if rarely(stage.closing | stage.fallible):
        link = run.links[stage.link]
        if stage.closing or has_work(run, link) != link.has_work:
            ring_now(run, link.timer)
