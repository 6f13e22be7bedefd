"""Skewed partitions: one thread serves the hot one, and the others share the rest.

A stage looks a bounded way ahead in its input for a record whose partition is free. So order is kept within that
window, and the hot partition sets the pace.
"""

from etlviz.engine.records.kernel.chance import uniform
from etlviz.engine.records.kernel.jit import hot
from etlviz.engine.records.kernel.state import Row, Run


@hot
def has_free_partition(run: Run, stage: Row, supply: int) -> bool:
    if stage.window == 0 or stage.gathered:
        return True
    in_sight = min(stage.window, (supply + stage.batch_size - 1) // stage.batch_size)
    stage.hot_waiting = min(stage.hot_waiting, in_sight)  # a competing pipeline may have taken some
    stage.cold_waiting = min(stage.cold_waiting, in_sight - stage.hot_waiting)
    while stage.hot_waiting + stage.cold_waiting < in_sight:
        if uniform(run, stage.luck_stream) < stage.hot_share:
            stage.hot_waiting += 1
        else:
            stage.cold_waiting += 1
    if stage.hot_waiting and not stage.hot_busy:
        return True
    return stage.cold_waiting > 0 and stage.held - stage.hot_busy < stage.partitions - 1


@hot
def claim_partition(stage: Row, slot: Row) -> None:
    if stage.hot_waiting and not stage.hot_busy:
        stage.hot_waiting -= 1
        stage.hot_busy = slot.hot = 1
    elif stage.cold_waiting:
        stage.cold_waiting -= 1
