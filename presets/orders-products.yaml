version: 1
name: Orders and products
description: >-
  Every hour, orders and then products are copied for 10 minutes each, while a join runs on a schedule of its own.
  How often does it meet an order whose product is not there yet? Open Races.
pools:
  new_orders: {records: 12000}
  new_products: {records: 3000}
  orders: {}
  products: {}
pipelines:
  copy_orders:
    from: new_orders
    to: orders
    extract: {threads: 1, uniform: [5ms, 15ms]}
    load: {threads: 4, queue: 100, time: 200ms}
  copy_products:
    from: new_products
    to: products
    after: [copy_orders]
    extract: {threads: 1, uniform: [5ms, 15ms]}
    load: {threads: 2, queue: 100, time: 400ms}
races: {child: copy_orders, parent: copy_products, every: 1h, join_takes: 2min}
