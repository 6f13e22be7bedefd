"""Pipelines that contend for a record or a place draw lots, once everything else on that tick has happened."""

from etlviz.engine.records.kernel import pools
from etlviz.engine.records.kernel.agenda import ring_now, wake
from etlviz.engine.records.kernel.chance import uniform
from etlviz.engine.records.kernel.jit import cold, signed
from etlviz.engine.records.kernel.partitions import has_free_partition
from etlviz.engine.records.kernel.state import LOOKS_PER_EVENT, Row, Run


@cold
def draw_reader(run: Run, pool: Row) -> None:
    supply, winner, rivals = run.backlogs[pool.backlogs].size, 0, 0
    run.clock[0].effort += pool.reader_count // LOOKS_PER_EVENT
    for place in range(pool.reader_count if supply else 0):
        index = pools.reader(run, pool, place).first
        stage = run.stages[index]
        if stage.held < stage.allowed and has_free_partition(run, stage, supply):
            rivals += 1
            if rivals == 1 or uniform(run, pool.tie_stream) * rivals < 1:
                winner = signed(index)
    if winner:
        run.stages[winner].may_take = supply <= pool.appetite
        wake(run, winner)
    if rivals > 1 and supply > 1:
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
