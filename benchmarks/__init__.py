"""Each benchmark is one command, `python -m benchmarks.NAME`, and prints its figures beside its targets."""
