"""Exact segmentation."""

from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import Progress, reporting
from shiftpoint.models.registry import ModelLike
from shiftpoint.offline.exact.count import with_count
from shiftpoint.offline.exact.pieces import cut_where_strained
from shiftpoint.offline.problem import check_aim, pose
from shiftpoint.offline.segmentation import Segmentation


def segment(
    data: object,
    model: ModelLike = "mean",
    *,
    penalty: float | None = None,
    n_changes: int | None = None,
    min_size: int | None = None,
    times: object = None,
    progress: Progress = None,
) -> Segmentation:
    """Find the changes that minimise the segments' total cost, exactly.

    Use it when you know the model and the penalty, or the number of changes. If you do not,
    use `shiftpoint.detect`. Time is close to linear in n, except for "rbf" and for a cost of
    your own that cannot be pruned.

    Parameters
    ----------
    data
        A list, an array of shape (n,) or (n, d), or a pandas or Polars series or frame. Missing
        values are skipped, but count as positions.
    model
        "mean", "line", "meanvar", "poisson", "median", "rbf", "rank", "ar" or "regression"; an
        object from `shiftpoint.models`; or a function that gives the cost of a segment's rows.
    penalty
        The price of each change, in the units of the model's cost.
    n_changes
        The number of changes to find, in place of a penalty.
    min_size
        The fewest observed rows in a segment. The default depends on the model.
    times
        A time or label for each row. A pandas date index supplies them.
    progress
        True for a progress bar, or a function to call with the share done.

    Returns
    -------
    Segmentation
        A `Changes` that also has the total `cost`.

    References
    ----------
    Killick, Fearnhead and Eckley (2012), "Optimal detection of changepoints with a linear
    computational cost", for the recursion and the inequality that prunes it.

    Examples
    --------
    >>> segment([10, 11, 9, 10, 20, 21, 19, 20], penalty=5)
    1 change in 8 values
      rose at index 4 from about 10 to 20 (+100%)
    >>> segment([1, 1, 5, 5, 5, 2, 2], n_changes=2).indices
    array([2, 5])
    """
    price, count = check_aim(penalty, n_changes)
    aim = {"penalty": price} if count is None else {"n_changes": count}
    with reporting(progress):
        problem = pose(data, model, min_size, times)
        problem.check_room(count or 0)
        if problem.cost.n < problem.min_size:
            return problem.unsplit(**aim)
        if count is None:
            pieces = cut_where_strained(problem.cost, problem.min_size, penalties=(price, price))
            answer = pieces.solve(price)
        else:
            pieces = cut_where_strained(problem.cost, problem.min_size, most_cuts=count)
            answer = with_count(pieces, count)
            if len(answer.changes) < count:
                raise InputError(
                    f"only {len(answer.changes):,} changes fit around the huge values with "
                    f"min_size={problem.min_size}; lower n_changes, or mark them as missing"
                )
        return problem.result(answer.changes, pieces.cost_of(answer), pieces.notes(price), **aim)
