"""The exact searches, on a prepared cost and in its units."""
