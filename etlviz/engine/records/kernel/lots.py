"""Pipelines that contend for a record or a place draw lots, once everything else on that tick has happened."""

from etlviz.engine.records.kernel import pools
from etlviz.engine.records.kernel.agenda import ring_now, wake
from etlviz.engine.records.kernel.chance import uniform
from etlviz.engine.records.kernel.jit import cold, hot, signed
from etlviz.engine.records.kernel.partitions import has_free_partition
from etlviz.engine.records.kernel.state import LOOKS_PER_EVENT, Row, Run

_READERS_PER_GUESS = 16


@hot
def _can_take(run: Run, index: int, supply: int) -> bool:
    stage = run.stages[index]
    return stage.held < stage.allowed and has_free_partition(run, stage, supply)


@hot
def _pick_reader(run: Run, pool: Row, supply: int) -> tuple[int, bool]:
    """Any first stage that can take a record, each as likely as the next; and whether there may be others."""
    for _ in range(pool.reader_count // _READERS_PER_GUESS):  # among many, guessing is quicker than asking all
        index = pools.reader(run, pool, int(uniform(run, pool.tie_stream) * pool.reader_count)).first
        if _can_take(run, index, supply):
            return signed(index), True
    run.clock[0].effort += pool.reader_count // LOOKS_PER_EVENT
    winner = rivals = 0
    for place in range(pool.reader_count):
        index = pools.reader(run, pool, place).first
        if _can_take(run, index, supply):
            rivals += 1
            if rivals == 1 or uniform(run, pool.tie_stream) * rivals < 1:
                winner = signed(index)
    return winner, rivals > 1


@cold
def draw_reader(run: Run, pool: Row) -> None:
    supply = run.backlogs[pool.backlogs].size
    if supply == 0:
        return
    winner, has_rivals = _pick_reader(run, pool, supply)
    if winner:
        run.stages[winner].may_take = supply <= pool.appetite
        wake(run, winner)
    if has_rivals and supply > 1:
        ring_now(run, pool.timer)


@cold
def draw_writer(run: Run, pool: Row) -> None:
    winner = rivals = 0
    run.clock[0].effort += pool.writer_count // LOOKS_PER_EVENT
    for place in range(pool.writer_count):
        link = pools.writer(run, pool, place)
        if run.stages[link.last].done and not link.halted and pools.room(run, pool, link) > 0:
            rivals += 1
            if rivals == 1 or uniform(run, pool.tie_stream) * rivals < 1:
                winner = signed(link.last)
    if winner:
        run.stages[winner].may_load = True
        wake(run, winner)
    if rivals > 1:
        ring_now(run, pool.timer)
