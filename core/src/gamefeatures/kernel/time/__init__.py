"""The clock, chance and the profiler."""
