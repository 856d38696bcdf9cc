"""Pressline's speed and cost, measured beside its peers. `python -m benchmarks --help` lists the rows."""
