from analytics.base.method import CLASSES
from analytics.dataset.profile import Profile
from analytics.methods.survival.events import speaks_of_event
from analytics.methods.survival.names import END, LENGTH, is_named
from components.lesson.layout import lesson_page
from pages.lessons.cox.ranked_list import ranked_list_panel


def has_durations(profile: Profile) -> bool:
    """A length of time, a stop time, or two dates to count between."""
    numbers = (name for name, summary in profile.summaries.items() if summary.is_number)
    dates = [field for field in profile.fields.values() if field.level == "date"]
    return len(dates) > 1 or any(is_named(LENGTH, name) or is_named(END, name) for name in numbers)


def propose_event(profile: Profile) -> str | None:
    """The one field whose name or values speak of an event. Its place in the file says nothing."""
    fields = profile.targets(CLASSES)
    event_like = [
        name
        for name in fields
        if speaks_of_event(name, profile.summaries[name].categories.values())
    ]
    if profile.target in event_like:
        return profile.target
    likely = event_like or fields
    return likely[0] if len(likely) == 1 else None


PAGE = lesson_page(
    path="/cox",
    title="Cox regression",
    summary="Model the time until an event, even for those who have not had it yet.",
    order=7,
    topic="Time",
    place=2,
    methods=("cox",),
    sample="customers",
    sample_settings={
        "target": "churn",
        "inputs": ["gender", "age", "education", "income", "marital", "card_fee"],
        "options": {"time": "tenure"},
    },
    suits=has_durations,
    propose_target=propose_event,
    panels=(ranked_list_panel,),
)
