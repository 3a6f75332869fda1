"""The engines of `Bocpd`."""
