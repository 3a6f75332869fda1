"""How alike two trains of events are."""
