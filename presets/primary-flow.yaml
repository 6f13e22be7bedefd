version: 1
name: Primary flow
description: >-
  60,000 sales look up their product and their customer on the way to the warehouse.
  The big table looks like the problem. Is it?
pools:
  sales: {records: 60000}
  products: {records: 3000}
  customers: {records: 6000}
  with_product: {merge: lookup, main: read_sales}
  with_customer: {merge: lookup, main: add_product}
  warehouse: {}
pipelines:
  read_sales:
    from: sales
    to: with_product
    extract: {threads: 2, uniform: [2ms, 6ms]}
  read_products:
    from: products
    to: with_product
    extract: {threads: 1, uniform: [5ms, 15ms]}
  add_product:
    from: with_product
    to: with_customer
    transform:
      threads: 6
      curve: {family: exponential, t_max: 1000, k: 8}
  read_customers:
    from: customers
    to: with_customer
    extract: {threads: 2, uniform: [40ms, 120ms]}
  add_customer:
    from: with_customer
    to: warehouse
    transform:
      threads: 8
      curve: {family: exponential, t_max: 1400, k: 8}
    load:
      threads: 8
      queue: 20
      curve: {family: rational, t_max: 1500, k: 10}
      noise: {family: gamma, cv: 0.8}
