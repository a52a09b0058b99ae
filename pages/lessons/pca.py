from analytics.compose.registry import method_class
from analytics.dataset.profile import Profile
from components.lesson.layout import lesson_page


def has_several_numbers(profile: Profile) -> bool:
    return sum(map(method_class("pca").accepts, profile.fields.values())) > 1


PAGE = lesson_page(
    path="/pca",
    title="Principal components",
    summary="Replace many related fields with a few scores.",
    order=2,
    topic="Discover",
    place=2,
    methods=("pca",),
    sample="land_use",
    suits=has_several_numbers,
)
