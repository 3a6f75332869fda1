"""With labels: learning, validating and following the coming state."""
