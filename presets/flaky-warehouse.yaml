version: 1
name: Flaky warehouse
description: >-
  A two-hour load is due in three, but starts over whenever the warehouse fails. What is the chance of making it?
  Open Failures.
seed: 2
replications: 32
record_size: 250kB
pools:
  exports: {records: 18000}
  staging: {capacity: 2000}
  warehouse: {}
pipelines:
  clean:
    from: exports
    to: staging
    extract: {threads: 2, uniform: [100ms, 300ms]}
    transform: {threads: 6, queue: 20, time: 1.5s}
    failures: {mtbf: 6h, mttr: 5min}
  publish:
    from: staging
    to: warehouse
    load: {threads: 8, time: 3.2s}
    failures: {mtbf: 4h, mttr: 15min}
    resume: restart
goal: {finish_by: 3h}
tracing: {every: 100, silence: 3min}
