"""Measures the expert against other programs."""
