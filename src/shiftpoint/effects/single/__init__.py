"""One lasting step at an unknown time, in counts or levels."""
