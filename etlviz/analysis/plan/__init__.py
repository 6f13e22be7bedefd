"""The fewest threads that meet a goal: sized by formula, searched by simulation, checked on fresh random numbers."""

from etlviz.analysis.plan.findings import Plan
from etlviz.analysis.plan.planner import plan

__all__ = ["Plan", "plan"]
