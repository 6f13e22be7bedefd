version: 1
name: Every key
description: Does a file from the first release still open, whole?
seed: 7
duration: 2min
warmup: 5s
replications: 3
record_size: 2000
pools:
  orders: {rate: [[0s, 20], [30s, 90]], repeat: 1min, records: 100, split: route, position: [0, 40.5]}
  products: {records: 50, assumed: [records]}
  keyed: {capacity: 500, split: copy, merge: lookup, main: text, record_size: 512}
  sorted: {hold: all}
  paired: {merge: join}
  archive: {}
pipelines:
  text:
    from: orders
    to: keyed
    share: 0.8
    selectivity: 0.9
    extract: {threads: 2, uniform: [1ms, 2ms], cache: {hit_rate: 0.25, time: 100us}}
    transform:
      threads: [[0s, 8], [30s, 16]]
      curve: {family: exponential, t_max: 1200, k: 10}
      noise: {family: gamma, cv: [[1, 0.4], [32, 1.2]]}
      queue: 4
      measured: [1, 12]
    load: {threads: 4, curve: {family: rational, t_max: 1500, k: 8}, partitions: 3, skew: 0.5}
    failures: {mtbf: 1min, mttr: 2s}
    outages: [[10s, 12s]]
    resume: restart
    recovery_points: {every: 5s, cost: 50ms}
    replicas: 2
  images:
    from: orders
    to: archive
    share: 0.2
    after: [catalogue]
    load: {time: 12ms, batch: {size: 10, overhead: 5ms, max_wait: 1s}, background: {factor: 2, every: 20s, lasts: 5s}}
    assumed: [load.time]
  sort: {from: products, to: sorted, extract: {time: 1ms}}
  catalogue: {from: sorted, to: keyed, load: {threads: 2, curve: {family: table, points: [[1, 90], [8, 500]]}}}
  left: {from: keyed, to: paired, transform: {threads: 3, curve: {family: usl, rate: 90, contention: 0.03, coherence: 0.001}}}
  right: {from: keyed, to: paired, transform: {time: 2ms}}
limits:
  api: {phases: [text.load, images.load], rate: 5000, background: {factor: 3, windows: [[20s, 40s]]}}
  cores: {phases: [left.transform, right.transform], threads: 2}
goal: {throughput: 40, finish_by: 1h, latency_p95: 3s, freshness: 5min, thread_budget: 80, price: 0.04}
tracing: {every: 100, silence: 10s}
notes: "Decided: more threads.\nNot decided: who pays."
import_notes: [Cut the loop from retry to fetch.]
pinned:
  Before:
    pools: {in: {records: unlimited}, out: {}}
    pipelines: {copy: {from: in, to: out, load: {time: 1s}}}
