"""Did the rate jump, when, and by how much?"""

import math
from typing import Literal, get_args

import numpy as np
from scipy.special import logsumexp, softmax

from shiftpoint import models
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_count,
    check_flags,
    check_probability,
    check_resamples,
)
from shiftpoint.core.memory import SEARCHED, WANDERING, split_noise
from shiftpoint.core.progress import Progress, reporting
from shiftpoint.core.result import Settings, TooShort
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.core.series import as_values
from shiftpoint.effects.observations import Observations, observe
from shiftpoint.effects.single.families import (
    FAMILIES,
    Binomial,
    Family,
    Normal,
    Poisson,
    Prior,
    sides,
)
from shiftpoint.effects.single.result import LEVEL, Levels, SingleChange, too_short
from shiftpoint.effects.single.testing import SIGNS, Search, Side, exposure_inflation, pvalue

type FamilyName = Literal["auto", "binomial", "poisson", "normal"]

MOST_VALUES = 5_000_000
"""The posteriors of all their splits take about 2 GB."""

FEWEST_TELLING = 12
"""In fewer values hardly any step stands out from what slow noise could do."""

STEADIEST_COUNTS = 0.25
"""A variance, as a share of the mean, that Poisson counts seldom fall below."""

BARELY = 0.01
"""A step with a larger p-value was found partly by luck, and so its size tends to be overstated."""


def single_change(
    y: object,
    family: FamilyName = "auto",
    *,
    exposure: object = None,
    times: object = None,
    side: Side = "both",
    alpha: float = 0.05,
    min_size: int = 1,
    independent: bool = False,
    prior: object = None,
    place_prior: object = None,
    n_resamples: int = 1999,
    rng: Seed = 0,
    progress: Progress = None,
) -> SingleChange:
    """Find whether, when and by how much counts or levels took one lasting step.

    It follows chapter 1 of Cox's *Causal Analytics for Applied Risk Analysis*. The answer describes
    a change, and says nothing of its cause. Time and memory are linear in the number of values.

    Parameters
    ----------
    y, times, progress
        As for `detect`, with one column of values.
    family
        "binomial" for cases among trials, "poisson" for counts, or "normal". "auto" is "poisson"
        for counts, and else "normal".
    exposure
        The trials or the person-time: one number, one for each value, or a frame's column by name.
    side
        "rise" or "fall" to count only that way. The book's example is "rise".
    alpha, n_resamples, rng
        The chance of a change in a stable series, and the number and seed of the simulated ones.
    min_size
        The fewest values on each side.
    independent
        The book's model, which allows for neither overdispersion, autocorrelation nor outliers.
    prior
        For the level on each side: a `BetaBernoulli`, `PoissonGamma` or `NormalInvGamma` of
        `shiftpoint.models`. By default a weak one in the data's unit.
    place_prior
        Weights for a change at the indices 1 to n - 1. By default they are equal.

    Examples
    --------
    >>> cases = [9, 12, 8, 11, 10, 9, 13, 8, 21, 18, 23, 19, 20, 22]
    >>> result = single_change(cases, "binomial", exposure=100)
    >>> result.indices, round(result.before, 3), round(result.after, 3)
    (array([8]), 0.1, 0.205)
    """
    check_choice("family", family, get_args(FamilyName.__value__))
    check_choice("side", side, SIGNS)
    search = Search(side, check_count("min_size", min_size, least=1))
    alpha, random = check_probability("alpha", alpha), generator(rng)
    count = check_resamples(n_resamples, least=math.ceil(1 / alpha) - 1)
    check_flags(independent=independent)
    data = observe(y, exposure, times, "single_change")
    if len(data) > MOST_VALUES:
        raise InputError(
            f"single_change takes up to {MOST_VALUES:,} values; got {len(data):,}. Use detect"
        )
    if not independent:
        data = data.without_outliers()
    if family == "auto":
        family = "poisson" if data.exposed or _vary_as_counts(data) else "normal"
    _check_values(data, family)
    settings = Settings(
        family=family,
        **search._asdict(),
        alpha=alpha,
        independent=bool(independent),
        n_resamples=count,
    )
    model = FAMILIES[family](data.values, data.exposures)
    belief = None if prior is None else _check_prior(prior, model)
    if len(data) < (needed := max(model.fewest, 2 * search.min_size)):
        return too_short(data, model, needed, settings)
    varies = bool(np.ptp(data.rates))
    gains = search.gains(model, model.values, model.exposures)
    gains = gains if varies else np.minimum(gains, 0)
    best = int(gains.argmax())
    s, e = sides(model.values), sides(model.exposures)
    rates = s[:, best] / e[:, best]
    dispersion = model.dispersion(np.repeat(rates, [best + 1, len(gains) - best]))
    factor, weight, doubt, discount = 1.0, 1.0, 1.0, None
    if not independent:
        noise = split_noise(data.rates, best + 1)
        uneven = exposure_inflation(data.exposures, best + 1, dispersion)
        factor, discount = noise.typical, uneven * noise.inflation(alpha / SEARCHED)
        weight = 1 / (factor * max(dispersion, 1))
        doubt = uneven * noise.inflation(1 - LEVEL) / factor

    belief = belief or model.usual_prior(gains[best])
    marginals, _ = model.update(belief, s, e, weight)
    # Slow waves that may be there shift the two levels, and hardly blur the place.
    _, posterior = model.update(belief, s, e, weight / doubt)
    unchanged, _ = model.update(belief, s.sum(axis=0)[None, :1], e.sum(axis=0)[None, :1], weight)
    places = _place_weights(place_prior, data, gains)
    joint = one_sided = marginals + places
    if sign := SIGNS[side]:
        chances = model.chance_of_rise(posterior[:, ::sign])
        one_sided = joint + np.log(2 * np.maximum(chances, np.finfo(float).tiny))
    with reporting(progress):
        chance = pvalue(model, search, discount, count, random) if varies else 1.0
    profile = np.where(gains > -np.inf, model.log_likelihood(np.maximum(gains, 0)), -np.inf)
    null = float(model.log_likelihood(np.zeros(())))

    def by_index(values: Floats, fill: float) -> Floats:
        return data.spread_out(np.append(fill, values), fill)[1:]

    return SingleChange(
        series=data.series,
        indices=data.rows[[best + 1] * (chance <= alpha)],
        pvalue=chance,
        split=data.rows.item(best + 1),
        statistic=2 * (profile.item(best) - null),
        log_likelihood=null,
        profile=by_index(profile, -np.inf),
        posterior=by_index(softmax(one_sided), 0.0),
        log_bayes_factor=float(logsumexp(one_sided) - unchanged[0]),
        dispersion=None if isinstance(model, Normal) else dispersion,
        inflation=factor,
        notes=(*data.notes, *_cautions(len(data), independent, factor, chance, alpha)),
        settings=settings,
        _data=data,
        _levels=Levels(model, rates, posterior, softmax(joint), sign, int(random.integers(2**62))),
    )


def _vary_as_counts(data: Observations) -> bool:
    """Whole numbers that are far steadier than Poisson counts are rounded measurements."""
    if not data.could_be_counts or len(data) < Normal.fewest:
        return data.could_be_counts
    # Differences have twice the variance. Without the largest, the step itself is not among them.
    squares = np.sort(np.diff(data.values) ** 2)[:-1]
    return bool(squares.mean() / 2 >= STEADIEST_COUNTS * data.values.mean())


def _check_values(data: Observations, family: str) -> None:
    if family == "normal":
        if data.exposed:
            raise InputError("an exposure is for counts; leave it out, or choose another family")
        return
    data.refuse(
        data.beyond_counts | (data.values != np.rint(data.values)),
        "the value is {value}",
        f"a {family} count is a whole number from 0 to 9e15. For levels, choose the family normal",
    )
    if family == "binomial":
        data.refuse(
            data.exposures != np.rint(data.exposures),
            "there are {exposure} trials",
            "give whole numbers, or for person-time choose the family poisson",
        )
        data.refuse(
            data.values > data.exposures,
            "there are more cases than trials, {value} of {exposure}",
            "correct it" if data.exposed else "give the number of trials as the exposure",
        )


def _check_prior(prior: object, model: Family) -> Prior:
    """The user's prior, in the family's own terms and unit."""
    match model, prior:
        case Binomial(), models.BetaBinomial(alpha=a, beta=b):
            return {"a": a, "b": b}
        case Poisson(), models.PoissonGamma(shape=a, rate=b):
            return {"a": a, "b": b}
        case Normal(), models.NormalInvGamma(m=m, v=v, a=a, b=b):
            centre = (m - model.centre) / model.unit
            return {"m": centre, "kappa": 1 / v, "a": a, "b": b / model.unit**2}
    raise InputError(
        "prior must be one of shiftpoint.models that suits the family: BetaBernoulli for binomial, "
        f"PoissonGamma for poisson, NormalInvGamma for normal; got {prior!r:.60}"
    )


def _place_weights(option: object, data: Observations, gains: Floats) -> Floats:
    """The log prior probability of each split of the usable rows."""
    count = len(data.series) - 1
    weights = np.ones(count) if option is None else as_values(option)
    if len(weights) != count or not (weights >= 0).all():
        raise InputError(f"place_prior must be {count:,} weights of at least 0, for indices from 1")
    weights = weights[data.rows[1:] - 1] * (gains > -np.inf)
    if not weights.any():
        raise InputError("place_prior gives no weight to any place at which a change is possible")
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(weights / weights.sum()))


def _cautions(n: int, independent: bool, factor: float, chance: float, alpha: float) -> list[str]:
    if BARELY < chance <= alpha:
        return ["the step is barely significant, so its size is probably overstated"]
    if chance > alpha and n < FEWEST_TELLING and not independent:
        return [
            TooShort(
                "too short to tell a step from the noise, unless the values are known independent"
            )
        ]
    if factor >= WANDERING:
        return ["the values wander or change more than once, so one step fits poorly; use detect"]
    return []
