"""One scenario at every combination of some of its settings."""
