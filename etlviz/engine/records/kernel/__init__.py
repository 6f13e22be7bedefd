"""The compiled event loop. Lower modules never call higher ones: they wake a stage or set a timer."""
