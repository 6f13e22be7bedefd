"""The stated limits on a scenario. docs/limits.md lists them."""

FILE_BYTES = 8_000_000
LINK_CHARACTERS = 1_000_000
NESTING = 20
VALUES = 600_000  # after YAML aliases are expanded
POOLS = 10_000
PIPELINES = 5_000
SHARED_LIMITS = 200
PINNED = 12
THREADS = 100_000
REPLICATIONS = 1_000
PHASE_RUNS = 250_000  # phases times replications
RECORDS = 10**15
RATE = 1e9
STEPS = 20_000
SELECTIVITY = 1e6
GROWTH = 1e9  # records at any pool for each source record
NAME_LENGTH = 200
TEXT_LENGTH = 20_000
SHORTEST_TIME = 2.5e-7  # rounding to the nanosecond clock then moves no mean by more than 0.2%
LONGEST_TIME = 100 * 365 * 86_400.0
