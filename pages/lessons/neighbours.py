from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/neighbours",
    title="Nearest neighbours",
    summary="Ask the most similar rows, or multiply the evidence with naive Bayes.",
    layout=lesson_layout,
    group="lessons",
    order=15,
    lesson=Lesson(methods=("knn", "naive_bayes"), sample="iris"),
)
