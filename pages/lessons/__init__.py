"""The lessons that fit a model. Each declares a `LessonPage`, and any panels of its own."""
