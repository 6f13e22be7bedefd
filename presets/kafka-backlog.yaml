version: 1
name: Kafka backlog
description: >-
  After an outage, 14.5 million messages wait on a topic with three partitions, and five more arrive every second.
  When are the consumers caught up, and does a fourth one help?
duration: 16d
pools:
  topic: {records: 14500000, rate: 5}
  database: {}
pipelines:
  consume:
    from: topic
    to: database
    transform: {threads: 3, partitions: 3, time: 180ms}
    load: {threads: 2, queue: 100, time: 20ms}
