"""Waves in counts."""
