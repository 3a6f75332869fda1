"""Bands in time."""
