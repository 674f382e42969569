"""The benchmark: `python -m tests.benchmark`. docs/measurements.md gives the method and the results."""
