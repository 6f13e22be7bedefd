version: 1
name: Right-deep hierarchy
description: >-
  Sales fill a fact table, and each summary is built from the one before it.
  A monthly row takes a hundred times as long as a daily one. Which summary is worth speeding up?
pools:
  sales: {records: 60000}
  facts: {split: copy, hold: all}
  fact_table: {}
  daily: {split: copy, hold: all}
  daily_view: {}
  weekly: {hold: all}
  monthly_view: {}
pipelines:
  clean:
    from: sales
    to: facts
    extract: {threads: 3, uniform: [1ms, 2ms]}
    transform:
      threads: 10
      queue: 20
      curve: {family: exponential, t_max: 2000, k: 9}
  store_facts:
    from: facts
    to: fact_table
    load:
      threads: 6
      curve: {family: rational, t_max: 1500, k: 8}
      noise: {family: gamma, cv: 0.8}
  by_day:
    from: facts
    to: daily
    selectivity: 0.05
    transform: {threads: 2, time: 4ms}
  store_days:
    from: daily
    to: daily_view
    load: {threads: 2, time: 10ms}
  by_week:
    from: daily
    to: weekly
    selectivity: 0.15
    transform: {threads: 4, time: 30ms}
  by_month:
    from: weekly
    to: monthly_view
    selectivity: 0.25
    transform: {threads: 6, time: 400ms}
