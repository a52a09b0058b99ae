from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/clusters",
    title="Clusters",
    summary="With no target, find the groups that the rows fall into, and the rows that fit none.",
    order=16,
    topic="Discover",
    place=1,
    methods=("kmeans", "hierarchical", "divisive", "anomaly"),
    sample="shoppers",
)
