"""Works out which fields hold the time, the entry and the origin, or asks."""

from typing import TypeVar

import numpy as np

from analytics.arrays import Floats
from analytics.base.variable import Variable, numbers_of
from analytics.dataset.dataset import Dataset
from analytics.errors import Ambiguous, Choice, InputError
from analytics.methods.survival.events import event_index
from analytics.methods.survival.names import END, LENGTH, PLAIN_TIME, START, SUBJECT, is_named
from analytics.methods.survival.options import START_LEVELS, TIME_LEVELS, SurvivalOptions
from analytics.methods.typed_values import as_typed
from analytics.words import count, listed

NEARLY_ALL = 0.9  # a few slips in typing must not hide what a field is
MAX_CHOICES = 8

Survival = TypeVar("Survival", bound=SurvivalOptions)


def resolve_fields(method: Survival, data: Dataset, target: str) -> Survival:
    """The method, with each option that was left automatic set to what the data says."""
    if not method.time:
        method = method.but(time=_find_time(method, data, target))
    time = str(method.time)
    if method.entry and method.from_zero:
        raise InputError(
            f"Rows cannot enter at {method.entry} and all be at risk from time zero. "
            "Clear “Entry” (entry), or turn off “All at risk from time zero” (from_zero)."
        )
    for name in filter(None, (method.entry, method.origin)):
        if _is_date(data, name) != _is_date(data, time):
            raise InputError(f"{name} and {time} must both hold dates, or both hold numbers.")
    if _is_date(data, time) and not method.origin:
        method = method.but(origin=method.entry or _find_origin(method, data, time), entry=None)
        _check_one_row_each(method, data)
    elif not (method.entry or method.origin or method.from_zero):
        method = method.but(entry=_find_entry(method, data, time))
    if method.entry:
        method = method.but(subject=_find_subject(method, data))
    _check_blanks(method, data, target)
    return method


def _is_date(data: Dataset, name: str) -> bool:
    return data.column(name).dtype.kind == "M"


def _values(data: Dataset, name: str) -> Floats:
    try:
        return numbers_of(data.column(name), name)
    except InputError as error:
        raise InputError(
            f"{name} must hold numbers or dates, but some of it is text. Correct that. "
            "In a DataFrame, dates need pandas.to_datetime."
        ) from error


def _unused_fields(method: SurvivalOptions, data: Dataset) -> list[str]:
    """The fields that have no other job."""
    taken = method.named_fields()
    fields = data.fields.items()
    return [name for name, field in fields if field.role in ("input", "none") and name not in taken]


def _time_candidates(method: SurvivalOptions, data: Dataset, levels: tuple[str, ...]) -> list[str]:
    return [
        name
        for name in _unused_fields(method, data)
        if data.field(name).level in levels and data.column(name).dtype.kind in "iufmM"
    ]


def _share_before(data: Dataset, start: str, end: str) -> float:
    """Of the rows that have both, the share in which `start` is no later than `end`."""
    if _is_date(data, start) != _is_date(data, end):
        return 0.0
    lengths = _values(data, end) - _values(data, start)
    return float((lengths >= 0).sum() / max(1, np.isfinite(lengths).sum()))


def _find_time(method: SurvivalOptions, data: Dataset, target: str) -> str:
    """A field named like a time, if its name is plain, or it has a start, or it has no rival."""
    fields = _time_candidates(method, data, TIME_LEVELS)
    others = [name for name in fields if not is_named(START, name)]
    likely = [name for name in others if is_named(END, name) or is_named(LENGTH, name)]
    starts = [name for name in fields + method.named_fields() if is_named(START, name)]
    ends = [name for name in likely if is_named(END, name)]
    starts = [name for name in starts if name != method.strata]
    paired = any(_share_before(data, start, end) >= NEARLY_ALL for end in ends for start in starts)
    if len(likely) == 1 and (paired or others == likely or is_named(PLAIN_TIME, likely[0])):
        return likely[0]
    # R's own names outrank a field such as year or diagtime.
    usual = [name for name in likely if name.lower() == "time" or name in ends]
    if len(usual) == 1 and usual[0].lower() in (("stop", "tstop") if paired else ("time",)):
        return usual[0]
    ranked = dict.fromkeys(likely + others + fields)
    offered = [name for name in ranked if not is_named(SUBJECT, name)][:MAX_CHOICES]
    if not offered:
        raise InputError(
            f"No field holds numbers or dates for the time until {target}. Add one, "
            "or make its measurement level continuous or date."
        )
    raise Ambiguous(
        f"Which field holds the time until {target}? "
        f"Set “Time” (time) to a field such as {listed(offered, MAX_CHOICES, 'or')}.",
        [Choice(label=f"{name} is the time", options={"time": name}) for name in offered],
    )


def _earlier_dates(method: SurvivalOptions, data: Dataset, end: str) -> list[str]:
    dates = _time_candidates(method, data, ("date",))
    return [name for name in dates if name != end and _share_before(data, name, end) >= NEARLY_ALL]


def _find_origin(method: SurvivalOptions, data: Dataset, time: str) -> str:
    dates = _earlier_dates(method, data, time)
    starts = [name for name in dates if is_named(START, name)]
    if len(starts) == 1:
        return starts[0]
    if not dates:
        raise InputError(
            f"{time} holds dates, and no field holds an earlier date to count from. "
            "Choose a length of time for “Time” (time), or set “Count time from” (origin)."
        )
    offered = list(dict.fromkeys(starts + dates))[:MAX_CHOICES]
    raise Ambiguous(
        f"{time} holds dates. From which date is the time counted? "
        f"Set “Count time from” (origin) to {listed(offered, MAX_CHOICES, 'or')}.",
        [Choice(label=f"Count from {name}", options={"origin": name}) for name in offered],
    )


def _find_entry(method: SurvivalOptions, data: Dataset, time: str) -> str | None:
    """A start field, if some rows begin at zero. Others may be late entries or years, so it asks."""
    is_end = is_named(END, time)
    named = {name for name in data.fields if is_named(START, name)}
    if not named:
        return None
    starts = [
        name
        for name in _time_candidates(method, data, START_LEVELS if is_end else TIME_LEVELS)
        if name in named
        and _share_before(data, name, time) >= NEARLY_ALL
        and (_values(data, name) > 0).any()
    ]
    if not starts:
        return None
    if is_end and len(starts) == 1 and np.nanmin(_values(data, starts[0])) == 0:
        return starts[0]
    choices = [
        Choice(label=label, options={option: name})
        for name in starts[: MAX_CHOICES // 2]
        for option, label in (
            ("entry", f"At risk only from {name}"),
            ("origin", f"The time is {time} minus {name}"),
        )
    ]
    raise Ambiguous(
        f"{listed(starts, joiner='or')} may say when each row began to be watched. If rows join "
        f"late on the scale of {time}, choose it as “Entry” (entry). If each row's time starts "
        "there, choose it for “Count time from” (origin). If neither, turn on "
        "“All at risk from time zero” (from_zero).",
        [*choices, Choice(label="All are at risk from zero", options={"from_zero": True})],
    )


def _find_subject(method: SurvivalOptions, data: Dataset) -> str | None:
    named = [name for name in _unused_fields(method, data) if is_named(SUBJECT, name)]
    return method.subject or (named[0] if len(named) == 1 else None)


def _check_one_row_each(method: SurvivalOptions, data: Dataset) -> None:
    """Ask if a subject has several start dates, since each would put its time back to zero."""
    subject, start = _find_subject(method, data), method.origin
    if subject and data.frame.groupby(subject, observed=True)[start].nunique().max() > 1:
        again = {"origin": start, "entry": None}
        raise Ambiguous(
            f"Rows with the same {subject} have different dates in {start}. If the time runs on "
            f"from row to row, choose {start} as “Entry” (entry), and a field with each subject's "
            f"first date for “Count time from” (origin). If it begins again, choose {start} there.",
            [Choice(label="Time begins again in each row", options=again)],
        )


def _check_blanks(method: SurvivalOptions, data: Dataset, target: str) -> None:
    """Ask about blank times. Leaving out rows that have not ended would keep only the short lifetimes."""
    name = str(method.time)
    times = _values(data, name)
    blank = np.isnan(times)
    if (method.drop_blank and not method.censor_at) or not blank.any() or blank.all():
        return
    outcome = Variable.learn(data.field(target), data.column(target))
    if len(outcome.categories) < 2:
        return  # it is no event field, which fitting will say
    codes = outcome.encode(data.column(target))
    event = codes == event_index(outcome, method.positive)
    censored = ~event & ~np.isnan(codes)
    scale = Variable.learn(data.field(name).but(level="continuous"), data.column(name))
    if method.censor_at:
        last = method.censor_time(scale)
        if (times[event] > last).any():
            raise InputError(
                f"Watching cannot have stopped at {method.censor_at}, since there are events up to "
                f"{as_typed(scale, np.nanmax(times[event]))}. Correct “Censor blank times at” (censor_at)."
            )
        return
    # A few blank lengths of time, among events too, are ordinary missing values.
    open_ended = (blank & censored).sum()
    mostly_open = open_ended > censored.sum() / 2 and (blank & event).sum() <= event.sum() / 2
    if not (mostly_open or (open_ended and (method.origin or is_named(END, name)))):
        return

    known = [_values(data, field) for field in (name, method.entry, method.origin) if field]
    latest = as_typed(scale, float(np.nanmax(known)))
    dated = [] if _is_date(data, name) else _date_pairs(method, data)
    stop = Choice(label=f"Censor them at {latest}", options={"censor_at": latest})
    raise Ambiguous(
        f"{name} is blank in {count(open_ended, 'row')} with no event, so they seem not to have "
        "ended yet. Until when were they watched? Set “Censor blank times at” (censor_at); the "
        f"latest in the data is {latest}. "
        + "If rows began on different dates, choose the end date as “Time” (time) instead. "
        * bool(dated)
        + "If their times are simply unknown, turn on “Leave out blank times” (drop_blank).",
        [*(dated or [stop]), Choice(label="Leave them out", options={"drop_blank": True})],
    )


def _date_pairs(method: SurvivalOptions, data: Dataset) -> list[Choice]:
    """The dates from which a length of time with blanks may have been worked out."""
    blank = data.column(str(method.time)).isna()
    return [
        Choice(label=f"Count from {start} to {end}", options={"time": end, "origin": start})
        for end in _time_candidates(method, data, ("date",))
        if data.column(end).isna()[blank].mean() >= NEARLY_ALL
        for start in _earlier_dates(method, data, end)
    ][:MAX_CHOICES]
