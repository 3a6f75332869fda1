"""Interrupted time series: what happened at a time that was named in advance."""
