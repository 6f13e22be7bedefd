version: 1
name: Fork
description: >-
  Every click is copied to the lake, the search index and the counters.
  The lake gets too few although its threads are half idle. What brings it up to date?
duration: 60s
pools:
  clicks: {rate: 1000}
  parsed: {split: copy, capacity: 300}
  lake: {}
  search_index: {}
  counters: {}
pipelines:
  parse:
    from: clicks
    to: parsed
    transform:
      threads: 8
      curve: {family: exponential, t_max: 2600, k: 9}
  archive:
    from: parsed
    to: lake
    load: {threads: 16, time: 9ms, noise: {family: lognormal, cv: 1}}
  index:
    from: parsed
    to: search_index
    load:
      threads: 40
      curve: {family: usl, rate: 190, contention: 0.05, coherence: 0.004}
      noise: {family: gamma, cv: 0.7}
  count:
    from: parsed
    to: counters
    selectivity: 0.1
    transform: {threads: 4, time: 2ms}
    load: {threads: 2, queue: 10, time: 6ms}
