"""Generators of series and events whose changes are known."""

lazy from shiftpoint.simulate.counts import outbreaks
lazy from shiftpoint.simulate.epidemics import sir, sir_agents
lazy from shiftpoint.simulate.oscillators import Oscillators, kuramoto, kuramoto_runs
lazy from shiftpoint.simulate.piecewise import steps
lazy from shiftpoint.simulate.points import hawkes, poisson_process

__all__ = [
    "Oscillators",
    "hawkes",
    "kuramoto",
    "kuramoto_runs",
    "outbreaks",
    "poisson_process",
    "sir",
    "sir_agents",
    "steps",
]
