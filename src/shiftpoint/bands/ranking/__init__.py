"""Distances between curves, and how central each curve is."""
