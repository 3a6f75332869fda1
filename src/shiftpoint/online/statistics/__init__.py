"""Two-sample statistics for every split of a sliding window."""
