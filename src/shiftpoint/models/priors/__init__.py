"""Models with a prior, whose predictive densities drive the run-length recursion."""
