version: 1
name: Alternative paths
description: >-
  Text and images take the same steps, but images are compressed first, which is by far the slowest work.
  What gives out first as uploads grow?
duration: 120s
pools:
  uploads: {rate: 500}
  classified: {split: route}
  ready: {}
  archive: {}
pipelines:
  classify:
    from: uploads
    to: classified
    extract: {threads: 3, uniform: [1ms, 3ms]}
    transform: {threads: 4, queue: 8, time: 3ms}
  text:
    from: classified
    to: ready
    share: 0.85
    transform: {threads: 4, time: 4ms}
  images:
    from: classified
    to: ready
    share: 0.15
    transform:
      threads: 16
      curve: {family: rational, t_max: 400, k: 36}
      noise: {family: lognormal, cv: 1}
  store:
    from: ready
    to: archive
    load:
      threads: 32
      curve: {family: exponential, t_max: 620, k: 6}
      noise: {family: gamma, cv: 0.7}
