"""Validated series, results, errors, compiled kernels and shared numerics."""
