version: 1
name: Tree
description: >-
  Three regions are sorted, merged and added up. America has the most rows and Asia the slowest link.
  Which region holds up the report?
pools:
  america: {records: 40000}
  europe: {records: 24000}
  asia: {records: 6000}
  west_sorted: {hold: all}
  asia_sorted: {hold: all}
  all_sorted: {hold: all}
  report: {}
pipelines:
  read_america:
    from: america
    to: west_sorted
    extract: {threads: 4, uniform: [4ms, 12ms]}
  read_europe:
    from: europe
    to: west_sorted
    extract: {threads: 3, uniform: [10ms, 30ms]}
  read_asia:
    from: asia
    to: asia_sorted
    extract: {threads: 4, uniform: [40ms, 120ms]}
  merge_west:
    from: west_sorted
    to: all_sorted
    transform:
      threads: 6
      curve: {family: exponential, t_max: 3000, k: 8}
  merge_asia:
    from: asia_sorted
    to: all_sorted
    transform:
      threads: 2
      curve: {family: exponential, t_max: 3000, k: 8}
  add_up:
    from: all_sorted
    to: report
    selectivity: 0.05
    transform:
      threads: 8
      curve: {family: rational, t_max: 4000, k: 8}
    load: {threads: 2, queue: 20, time: 8ms}
