"""Benchmarks. `scripts/bench` runs the one that compares the server with its peers."""
