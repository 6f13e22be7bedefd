# The input is what the first phase takes: the name of a file in the store.
tracer_happy_path:
  input_record: tracer.csv
  ingest.transform_output_record:
    - id: 1234
      title_case_name: Test Name With Single' Quotes
      float_price: 1234.50
      total: 2469.0
      weekday: 4
  publish.load_output_record: 1  # rows inserted, then rolled back

tracer_bad_cost:
  input_record: tracer-bad-cost.csv
  ingest.transform_error: ValueError
