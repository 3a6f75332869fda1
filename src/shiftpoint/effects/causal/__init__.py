"""What an action would do, given a causal graph with tables of probabilities."""
