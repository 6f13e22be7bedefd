version: 1
name: Orders and products
description: >-
  Orders and then products are copied hourly, while a join runs on its own clock. How often does it meet an order
  with no product? Open Races.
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
