version: 1
name: Line
description: Orders pile up at the source, in front of the first pipeline. Which phase needs more threads?
duration: 60s
pools:
  orders: {rate: 900}
  staging: {capacity: 500}
  priced: {capacity: 200}
  warehouse: {}
pipelines:
  clean:
    from: orders
    to: staging
    selectivity: 0.9
    extract: {threads: 4, uniform: [1ms, 3ms]}
    transform:
      threads: 14
      queue: 8
      curve: {family: exponential, t_max: 2000, k: 14}
      noise: {family: lognormal, cv: 0.8}
  price:
    from: staging
    to: priced
    transform:
      threads: 8
      curve: {family: rational, t_max: 3200, k: 14}
      noise: {family: gamma, cv: 0.6}
  publish:
    from: priced
    to: warehouse
    load:
      threads: 6
      curve: {family: exponential, t_max: 1800, k: 12}
      noise: {family: gamma, cv: 1}
