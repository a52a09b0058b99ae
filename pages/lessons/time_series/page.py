import pandas as pd

from analytics.dataset.inference import IDENTIFIER
from analytics.dataset.profile import Profile
from analytics.methods.forecasting.time_axis.time_fields import looks_like_time
from components.lesson.layout import lesson_page
from pages.lessons.time_series.explore import PATH, series_tab
from pages.lessons.time_series.forecasts import forecast_panel


def time_fields(profile: Profile) -> list[str]:
    """The fields that hold a time or part of one, judged by the first rows."""
    first_rows = pd.DataFrame(profile.preview, columns=list(profile.summaries), dtype=object)
    return [
        name
        for name, field in profile.fields.items()
        if field.level == "date" or looks_like_time(name, first_rows[name])
    ]


def has_dates(profile: Profile) -> bool:
    """Whether there is a time field, or so few fields that the rows may be one series in order."""
    return len(profile.summaries) <= 2 or bool(time_fields(profile))


def likely_series(profile: Profile) -> str | None:
    """The chosen target; else the last number that is neither a time nor the code of a shop."""
    numbers = profile.targets(["number"])
    # An upload's target starts as its last field, which nobody chose.
    if profile.target in numbers[:-1]:
        return profile.target
    times = time_fields(profile)
    distinct = {
        name: profile.summaries[name].distinct
        for name in numbers
        if name not in times and profile.fields[name].caveat != IDENTIFIER
    }
    max_distinct = max(distinct.values(), default=0)
    varied = [name for name in distinct if 4 * distinct[name] > max_distinct]
    return varied[-1] if varied else profile.propose_target(["number"])


PAGE = lesson_page(
    path=PATH,
    title="Time series",
    summary="Find the trend and the season in a series, and carry them into the future.",
    order=8,
    topic="Time",
    place=1,
    methods=("auto_forecast", "smoothing", "arima", "theta", "combination"),
    sample="subscribers",
    suits=has_dates,
    propose_target=likely_series,
    panels=(forecast_panel,),
    tabs={"Explore": series_tab},
)
