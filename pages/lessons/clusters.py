from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/clusters",
    title="Clusters",
    summary="With no target, find the groups that the rows fall into, and the rows that fit none.",
    layout=lesson_layout,
    group="lessons",
    order=16,
    lesson=Lesson(methods=("kmeans", "hierarchical", "anomaly"), sample="shoppers"),
)
