"""The load, the faults and the checks of `benchmarks/chaos.py`."""
