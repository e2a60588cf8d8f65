"""Dates, times of day and durations as seconds."""

import re
import warnings

import numpy as np

TIME_OF_DAY = re.compile(r"(?i)(?:(\d+) days?,? )?(\d+):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)?")

# pandas does not guess years of two digits.
_FORMS = [mark.join(f) for mark in "/.-" for f in (("%d", "%m", "%y"), ("%m", "%d", "%y"))]
_FORMS = [day + time for day in _FORMS for time in ("", " %H:%M", " %H:%M:%S", " %I:%M %p")]


def read_times(texts: list[str]) -> list[np.ndarray]:
    """Return the seconds under each form that fits most texts, with NaN where it does not."""
    if all(clocks := [TIME_OF_DAY.fullmatch(text) for text in texts]):
        return [np.array([_seconds(*clock.groups("")) for clock in clocks if clock])]
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    def read(form: str, some: list[str]) -> np.ndarray:
        dates = pd.to_datetime(some, format=form, errors="coerce", utc=True)
        return np.asarray((dates - pd.Timestamp(2000, 1, 1, tz="UTC")).total_seconds())

    found = [read("ISO8601", texts)]
    if np.isnan(found[0]).any():
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            forms = [guess_datetime_format(texts[0], dayfirst=order) for order in (False, True)]
        for form in filter(None, [*forms, *_FORMS, "%d-%b-%y", "%b-%y"]):
            if not re.match("%Y.%d", form) and np.isfinite(read(form, texts[:1])[0]):
                found.append(read(form, texts))
    fewest = min(np.isnan(each).sum() for each in found)
    return [each for each in found if np.isnan(each).sum() == fewest]


def _seconds(days: str, hours: str, minutes: str, seconds: str, half: str) -> float:
    hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours)
    whole = (int(days or 0) * 24 + hour) * 3600 + int(minutes) * 60
    return whole + float(seconds.replace(",", ".") or 0)
