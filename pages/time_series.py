from analytics.dataset.profile import Profile
from analytics.methods.forecasting.dates import LOOKS_DATED
from components.forecasts import forecast_panel
from components.lesson import lesson_layout
from components.series_explorer import PATH, series_tab
from components.site import Lesson, Page


def has_dates(profile: Profile) -> bool:
    """Or so few fields that the rows may well be one series, in order."""
    first_row = zip(profile.summaries.items(), next(iter(profile.preview), ()), strict=False)
    return len(profile.summaries) <= 2 or any(
        name.lower() == "year" or (not summary.numeric and LOOKS_DATED.search(text or ""))
        for (name, summary), text in first_row
    )


PAGE = Page(
    path=PATH,
    title="Time series",
    summary="Find the trend and the season in a series, and carry them into the future.",
    layout=lesson_layout,
    group="lessons",
    order=8,
    lesson=Lesson(
        methods=("auto_forecast", "smoothing", "arima"),
        sample="subscribers",
        suits=has_dates,
        panels=(forecast_panel,),
        tabs={"Explore": series_tab},
    ),
)
