"""The flow engine: records move as steady flows between events, so its cost does not depend on their number."""

from etlviz.engine.flow.formula import capacities
from etlviz.engine.flow.running import run_many

__all__ = ["capacities", "run_many"]
