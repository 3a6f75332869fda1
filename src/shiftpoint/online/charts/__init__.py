"""Control charts against a baseline."""
