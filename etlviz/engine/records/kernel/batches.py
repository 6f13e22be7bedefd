"""Starting work at a stage that has batches, a cache, skew or shared limits. A single record is a batch of one."""

from etlviz.engine.records.kernel import limits
from etlviz.engine.records.kernel.agenda import after, reschedule
from etlviz.engine.records.kernel.chance import draw, uniform
from etlviz.engine.records.kernel.jit import cold
from etlviz.engine.records.kernel.partitions import claim_partition
from etlviz.engine.records.kernel.state import NEVER, Run
from etlviz.engine.records.kernel.threads import begin_work, hold


@cold
def launch(run: Run, index: int) -> None:
    """Set a thread to work on what the stage has gathered."""
    stage = run.stages[index]
    leader, ticks = stage.gather_head, stage.overhead + stage.gathered_time
    run.slots[leader].copies = stage.gathered  # what a rate limit charges for
    stage.gathered, stage.gathered_time, stage.flush = 0, 0.0, False
    if run.slots[stage.timer].pending:
        reschedule(run, stage.timer, NEVER)
    hold(stage, run.clock[0].now)
    if stage.limit_count:
        limits.put_aside(run, stage, leader, ticks)
        limits.claim(run, index)
    else:
        begin_work(run, stage, leader, after(0, ticks * stage.slowdown))


@cold
def gather(run: Run, index: int, slot: int) -> None:
    """Add a record to the one batch that is being filled, and launch it when it is full."""
    stage = run.stages[index]
    ticks = stage.mean * draw(run, stage.stream, stage.table)
    is_hit = stage.hit_rate > 0 and uniform(run, stage.luck_stream) < stage.hit_rate
    stage.gathered_time += stage.hit_time if is_hit else ticks
    if stage.gathered:
        run.slots[stage.gather_tail].sibling = slot
    else:
        stage.gather_head = slot
        claim_partition(stage, run.slots[slot])
    stage.gather_tail = slot
    stage.gathered += 1
    run.clock[0].effort += 1
    if stage.gathered == stage.batch_size:
        launch(run, index)
    elif stage.gathered == 1:
        reschedule(run, stage.timer, run.clock[0].now + stage.max_wait)
