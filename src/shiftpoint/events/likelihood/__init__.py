"""The default search for changes of rate: Poisson likelihood, allowing for clusters."""
