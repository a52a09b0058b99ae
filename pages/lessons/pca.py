from analytics.compose.registry import method_class
from analytics.dataset.profile import Profile
from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page


def has_several_numbers(profile: Profile) -> bool:
    return sum(map(method_class("pca").accepts, profile.fields.values())) > 1


PAGE = Page(
    path="/pca",
    title="Principal components",
    summary="Replace many related fields with a few scores.",
    layout=lesson_layout,
    group="lessons",
    order=2,
    lesson=Lesson(methods=("pca",), sample="land_use", suits=has_several_numbers),
)
