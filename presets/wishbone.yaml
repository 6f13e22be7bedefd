version: 1
name: Wishbone
description: Each order is joined with its shipment before it is loaded. Which branch should get more threads?
pools:
  orders: {records: 40000}
  shipments: {records: 40000}
  matched: {merge: join}
  warehouse: {}
pipelines:
  read_orders:
    from: orders
    to: matched
    extract: {threads: 2, uniform: [1ms, 3ms]}
    transform: {threads: 4, queue: 50, time: 20ms}
  read_shipments:
    from: shipments
    to: matched
    extract: {threads: 10, uniform: [20ms, 80ms]}
    transform: {threads: 2, queue: 50, time: 3ms}
  publish:
    from: matched
    to: warehouse
    load:
      threads: 6
      curve: {family: exponential, t_max: 700, k: 8}
      noise: {family: gamma, cv: 0.8}
