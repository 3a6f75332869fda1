"""Detectors that learn their baseline from the current run of values."""
