"""Bayesian change points: the probability that a new regime began, now or in hindsight."""

lazy from shiftpoint.bayes.fitting import fit
lazy from shiftpoint.bayes.forecast import Forecast
lazy from shiftpoint.bayes.hazards import Logistic
lazy from shiftpoint.bayes.hindsight import posterior
lazy from shiftpoint.bayes.monitor import Bocpd
lazy from shiftpoint.bayes.result import Posterior

__all__ = ["Bocpd", "Forecast", "Logistic", "Posterior", "fit", "posterior"]
