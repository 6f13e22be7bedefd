version: 1
name: Butterfly
description: >-
  Web and store sales meet in one fact table that feeds three marts. One mart is falling behind.
  How many threads does it need, and what gives out next?
duration: 50s
pools:
  web_sales: {rate: 600}
  store_sales: {rate: 300}
  facts: {split: copy}
  finance_mart: {}
  customer_mart: {}
  stock_mart: {}
pipelines:
  web:
    from: web_sales
    to: facts
    selectivity: 0.95
    extract: {threads: 3, uniform: [1ms, 3ms]}
    transform:
      threads: 10
      queue: 8
      curve: {family: exponential, t_max: 1200, k: 10}
      noise: {family: lognormal, cv: 0.8}
  stores:
    from: store_sales
    to: facts
    extract: {threads: 4, uniform: [4ms, 10ms]}
    transform:
      threads: 6
      queue: 8
      curve: {family: exponential, t_max: 1200, k: 10}
  finance:
    from: facts
    to: finance_mart
    load:
      threads: 12
      curve: {family: rational, t_max: 2400, k: 10}
      noise: {family: gamma, cv: 1}
  customers:
    from: facts
    to: customer_mart
    transform:
      threads: 8
      curve: {family: exponential, t_max: 1800, k: 16}
      noise: {family: lognormal, cv: 0.8}
    load: {threads: 8, queue: 16, time: 5ms}
  stock:
    from: facts
    to: stock_mart
    selectivity: 0.2
    transform: {threads: 4, time: 2ms}
    load: {threads: 6, queue: 16, time: 20ms}
