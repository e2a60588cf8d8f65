"""The order of a log's rows: which run each belongs to, and which clock sorts them."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from statecodes.errors import InputError
from statecodes.logs.roles import Roles, called, free_columns
from statecodes.logs.states import whole_label
from statecodes.tables.table import Table
from statecodes.tables.times import TIME_OF_DAY

_DAY = 86_400
_SURELY_TIME = r"time(step|stamp|s|ms|sec|seconds|utc)?|datetime"
_LIKE_TIME = r".*time.*|.*stamps?|elapsed.*|.*steps?|t(s|ms|sec)|sec(ond)?s?|ms|millis|clock|epoch"
_COUNTDOWN = r".*(left|remaining|togo|until).*"


class Order(NamedTuple):
    """The rows in order. The flags say how each row of that order stands to the next."""

    rows: np.ndarray
    goes_on: np.ndarray  # in the same episode
    linked: np.ndarray  # and with no gap in time


def as_written(table: Table, roles: Roles, backwards: bool = False) -> Order:
    """Bring each run's rows together, and keep the runs in the order in which they first occur."""
    rows = np.arange(len(table))[:: -1 if backwards else 1]
    runs = np.zeros(len(table), dtype=np.int64)
    for name in (*roles.get("parallel", ()), *roles.get("episode", ())):
        table.require(name, table.absent(name, among_words=True) & _lacks_names(table, name))
        texts, codes = table.coded(name)
        labels = np.unique(list(map(whole_label, texts)), return_inverse=True)[1]
        keys = runs * len(texts) + labels[codes[rows]]
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        runs = np.lexsort((first, runs[first])).argsort()[which]
    order = np.argsort(runs, kind="stable")
    same = np.append(np.diff(runs[order]) == 0, False)
    return Order(rows[order], same, same)


def _lacks_names(table: Table, name: str) -> np.ndarray | bool:
    """Among names, NA may be somebody's initials."""
    texts, codes = table.coded(name)
    return table.kind(name) != "text" or np.array([text != "NA" for text in texts])[codes]


def are_same(one: np.ndarray, other: np.ndarray, is_discrete: bool) -> np.ndarray:
    """Compare rows. A measurement may have been saved in single precision in one place."""
    slack = 0 if is_discrete else 1e-4 * np.nan_to_num(other).std(axis=0) + 1e-6 * np.abs(one)
    return (np.abs(one - other) <= slack).all(axis=1)


def order_rows(
    table: Table, roles: Roles, now: np.ndarray, later: np.ndarray | None, is_discrete: bool
) -> Order:
    """Rows that hold their own next states show their order: each begins where the last ended."""
    if later is None and "time" in roles:
        return by_clock(table, roles, not is_discrete)
    if later is None:
        return as_written(table, roles, backwards=_episodes_fall(table, roles))

    def n_joined(order: Order) -> int:
        same = are_same(later[order.rows], now[np.roll(order.rows, -1)], is_discrete)
        return int(np.sum(same & order.goes_on))

    said, written = len(table.notes), as_written(table, roles)
    with suppress(InputError):
        timed = by_clock(table, roles, not is_discrete) if "time" in roles else None
        if timed and n_joined(timed) >= n_joined(written):
            return timed
    del table.notes[said:]
    roles.pop("time", None)
    backwards = as_written(table, roles, backwards=True)
    if n_joined(backwards) > max(1.25 * n_joined(written), len(table) / 2, 5):
        table.note("order", "The newest row comes first, so the order was reversed.")
        return backwards
    return written


def _episodes_fall(table: Table, roles: Roles) -> bool:
    """Without a clock, only the episodes' numbers can show that the newest row comes first."""
    names = [name for name in roles.get("episode", ()) if table.kind(name) == "number"]
    steps = np.diff(table.numbers(names[0])) if len(names) == 1 else np.zeros(0)
    if is_falling := np.isin(steps, (0, -1)).all() and steps.sum() < -4:
        said = f"{names[0]!r} counts down, so the newest row is taken to come first. If that is"
        table.note(
            "falling", f"{said} not so within an episode, add a column that numbers the steps."
        )
    return bool(is_falling)


def find_parallel(table: Table, roles: Roles, sensors: dict[str, np.ndarray]) -> None:
    """Find a column that says whose turn a row is: the sensors move far less within its values."""
    order = as_written(table, roles)
    rows, pairs = order.rows[:5000], order.goes_on[:5000][:-1]
    for name in free_columns(table, roles) if pairs.sum() > 20 else ():
        others = [values[rows] for other, values in sensors.items() if other != name]
        if not others or (
            name in sensors and len(np.unique(sensors[name][rows])) > pairs.sum() / 8
        ):
            continue
        codes = table.coded(name)[1][rows]
        within = np.argsort(codes, kind="stable")
        same = np.diff(codes[within]) == 0
        if np.mean(np.diff(codes)[pairs] != 0) < 0.7 or same.mean() < 0.8:
            continue
        X = np.nan_to_num(np.hstack(others))
        near = np.median(np.abs(np.diff(X[within], axis=0)[same]), axis=0)
        far = np.median(np.abs(np.diff(X, axis=0)[pairs]), axis=0)
        if 2 * np.sum(near < far / 2) > np.sum(far > 0):
            roles["parallel"] = [*roles.get("parallel", ()), name]
            table.note("parallel", f"Took {name!r} to tell apart runs whose rows take turns.")
            return


def find_clock(table: Table, roles: Roles, sensors: list[str] | None) -> None:
    """Give the role "time" to the best clock, and "counter" to any other among the `sensors`."""
    order, free = as_written(table, roles), free_columns(table, roles)
    ranks = {
        name: _clock_rank(table, name, order, "episode" in roles, sensors)
        for name in dict.fromkeys([*called(free, "time"), *free])
    }
    found = {name: rank for name, rank in ranks.items() if rank is not None}
    if sensors and set(sensors) <= found.keys():
        found = {name: rank for name, rank in found.items() if rank > 1}
    clocks = [name for name in found if not called([name], _COUNTDOWN)]
    if clocks and "time" not in roles:
        best = max(clocks, key=found.__getitem__)
        if found[best] < 0:
            raise InputError(
                f"{table.source}: {best!r} falls evenly. If it is a clock and the newest row comes "
                "first, name it with --time, and if it counts down, with --ignore. If it is a "
                "sensor, name all of those with --observation."
            )
        dated = [name for name in free if table.kind(name) == "date"]
        days = [name for name in dated if ":" not in table.coded(name)[0][0]]
        hours = [name for name in dated if _is_time_of_day(table, name)]
        is_split = len(days) == len(hours) == 1 and best in days + hours
        roles["time"] = days + hours if is_split else [best]
    if counters := [x for x in found if x in (sensors or ()) and x not in roles.get("time", ())]:
        roles["counter"] = counters


def _clock_rank(
    table: Table, name: str, order: Order, has_episodes: bool, sensors: list[str] | None
) -> float | None:
    """Return None for no clock, -1 for a counter that falls, and more the better a clock is.

    The less a name says, the more its values must: T may be a temperature, dwell_time a duration,
    and a date that of the page that was visited.
    """
    kind, is_named = table.kind(name), bool(called([name], "time"))
    is_sure = bool(called([name], _SURELY_TIME)) or (
        is_named and (sensors is None or kind == "date")
    )
    is_like = is_named or kind == "date" or bool(called([name], _LIKE_TIME))
    if kind == "empty" or not (
        is_sure or (kind != "text" and (is_like or name in (sensors or ())))
    ):
        return None
    try:
        times = table.times(name)[order.rows]
    except InputError:
        return 0 if is_sure else None  # and if there is no better, the fault is reported
    steps = np.diff(times)[order.goes_on[:-1]]
    if not steps.any() or (np.isnan(times).mean() > 0.01 and not is_sure):
        return None
    contrary, moving = sorted([np.sum(steps < 0), np.sum(steps > 0)])
    is_steady = moving > max(3, 9 * contrary, len(steps) / 20) and name.lower() != "t"
    is_dated = times.min() > 1e9 if kind == "number" else not _is_time_of_day(table, name)
    if is_sure or (is_like and (is_steady or (is_dated and len(set(times)) > 0.8 * len(times)))):
        return 1 + round(np.mean(steps != 0), 2)
    by_time = np.diff(times[np.lexsort((times, _numbered(order)))])[order.goes_on[:-1]]
    if is_named and max(_share_near(steps, 0.5), _share_near(by_time, 0.5)) >= 0.8:
        return 2
    is_even = len(steps) >= 20 and _share_near(steps, 0.02) > 0.8
    if not is_even or contrary > len(steps) * (0.01 if has_episodes else 0.2):
        return None
    return 2 if is_like else 1 if np.median(steps) > 0 else -1


def _share_near(steps: np.ndarray, tolerance: float) -> float:
    usual = np.median(steps)
    return float(np.mean(np.abs(steps - usual) < tolerance * abs(usual)))


def _numbered(order: Order) -> np.ndarray:
    return np.cumsum(np.roll(~order.goes_on, 1))


def _is_time_of_day(table: Table, name: str) -> bool:
    return table.kind(name) == "date" and bool(TIME_OF_DAY.fullmatch(table.coded(name)[0][0]))


def by_clock(table: Table, roles: Roles, is_sampled: bool) -> Order:
    """Order the rows by the role "time". Sensors are sampled, whereas a visit lasts to the next."""
    names = roles["time"]
    name, order = names[-1], as_written(table, roles)
    for each in names:
        table.require(each, table.absent(each))
    clock = np.sum([table.times(each) for each in names], axis=0)
    wraps = not names[1:] and _is_time_of_day(table, name)

    def steps_of(times: np.ndarray) -> np.ndarray:
        return np.where(order.goes_on, np.diff(times, append=times[-1]), np.nan)

    steps = steps_of(clock[order.rows])
    turned = (steps + _DAY / 2) % _DAY - _DAY / 2 if wraps else steps
    if np.sum(turned < 0) > 2 * np.sum(turned > 0) and (steps < 0).any():
        order = as_written(table, roles, backwards=True)
        table.note("order", f"The newest row comes first, by {name!r}, so the order was reversed.")
    times = clock[order.rows]
    if wraps:
        times = _past_midnight(table, name, times, steps_of(times))
    steps, same = steps_of(times), order.goes_on

    resorted = np.lexsort((times, _numbered(order)))
    falls, after_sorting = steps < 0, steps_of(times[resorted])
    ties = after_sorting == 0
    if falls.any():
        # Where the clock covers a stretch again, sorting would shuffle separate runs together.
        is_denser = _usual(after_sorting) < 0.75 * _usual(steps) or ties.sum() > np.sum(steps == 0)
        starts_alike = np.ptp(times[1:][falls[:-1]]) == 0 and not (steps == 0).any()
        if is_denser and (starts_alike or falls.sum() <= same.sum() / 5):
            order = order._replace(goes_on=same & ~falls)
            table.note("restarts", f"Began a new episode wherever {name!r} starts again.")
        elif ties.any():
            cause = (
                "the time is the same as in another row of the episode, so their order is unknown. "
                "Name every column that tells episodes apart with --episode."
            )
            raise table.fault(order.rows[resorted[ties.argmax() + 1]], name, cause)
        else:
            order, times = order._replace(rows=order.rows[resorted]), times[resorted]
            table.note("order", f"Put the rows in the order of {name!r}.")
        steps = steps_of(times)
    if n_ties := np.sum(steps == 0):
        table.note("ties", f"Took {n_ties:,} rows with the same {name!r} in the file's order.")

    rising = steps[steps > 0]
    gaps = np.zeros(len(steps), dtype=bool)
    if len(rising) >= 5 and (is_sampled or _share_near(rising, 0.5) >= 0.8):
        low, high = np.quantile(rising, [0.25, 0.75])
        gaps = steps > max(1.5 * _usual(steps), high + 3 * (high - low))
    if gaps.any():
        said = f"{name!r} jumps {gaps.sum():,} time(s). No step is made across a jump."
        table.note("gaps", said)
    for counter in roles.get("counter", ()):  # which may start again where the clock does not
        counts = steps_of(table.times(counter)[order.rows])
        direction = np.sign(np.nansum(np.sign(counts)))
        order = order._replace(goes_on=order.goes_on & ~(counts * direction < 0))
    linked = order.goes_on & ~gaps
    return Order(order.rows, order.goes_on if "episode" in roles else linked, linked)


def _usual(steps: np.ndarray) -> float:
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def _past_midnight(table: Table, name: str, times: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Add a day wherever a time of day falls back, in rows that are otherwise in order."""
    is_ordered = np.sum(steps < 0) <= np.sum(steps > 0) / 3
    wraps = steps < (-3600 if is_ordered else -_DAY / 2)
    if wraps.any() and not (np.sum(steps < 0) > wraps.sum() + np.sum(steps > 0) / 10):
        table.note("midnight", f"Took {name!r} to pass midnight {wraps.sum():,} time(s).")
        return times + _DAY * (np.cumsum(wraps) - wraps)
    distinct = np.unique(times)
    if len(distinct) > 1 and np.diff(distinct).max() > _DAY / 2:  # a night's rows, shuffled
        table.note("midnight", f"Took {name!r} to pass midnight.")
        return times + _DAY * (times <= distinct[np.diff(distinct).argmax()])
    return times
