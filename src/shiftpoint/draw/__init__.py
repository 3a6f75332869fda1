"""Matplotlib primitives over plain arrays. Imported only when something is drawn."""
