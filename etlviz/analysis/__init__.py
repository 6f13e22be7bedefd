"""Questions put to the engine: the bottleneck, comparisons, plans, policies and races."""
