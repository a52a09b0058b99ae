import re

from analytics.dataset.profile import Profile
from components.lesson import lesson_layout
from components.ranked_list import ranked_list_panel
from components.site import Lesson, Page

DURATION = re.compile(r"ten|time|dur|surv|life|length|^t$|week|(day|month|year|hour)s?$", re.I)


def has_durations(profile: Profile) -> bool:
    return any(it.is_number and DURATION.search(name) for name, it in profile.summaries.items())


PAGE = Page(
    path="/cox",
    title="Cox regression",
    summary="Model the time until an event, even for those who have not had it yet.",
    layout=lesson_layout,
    group="lessons",
    order=7,
    lesson=Lesson(
        methods=("cox",),
        sample="customers",
        preset={
            "target": "churn",
            "inputs": ["gender", "age", "education", "income", "marital", "card_fee"],
            "options": {"time": "tenure"},
        },
        suits=has_durations,
        panels=(ranked_list_panel,),
    ),
)
