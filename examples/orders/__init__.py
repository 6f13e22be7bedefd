"""A real threaded ETL chain, instrumented with the tracer. Run it with `python -m examples.orders`."""
