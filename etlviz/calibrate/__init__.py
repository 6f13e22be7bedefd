"""Measurements in, curves out: tables of throughput, times or arrivals, and tracer logs."""
