"""Bhaduri's trend statistics, and the sequential procedure that is built on them."""
