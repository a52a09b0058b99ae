"""The words for no and yes, in lower case."""

NO_AND_YES = (
    ("no", "yes"), ("false", "true"), ("nein", "ja"), ("non", "oui"), ("no", "sí"), ("no", "si"),
)  # fmt: skip
INITIALS = (("n", "y"), ("f", "t"))  # among more than two categories these mean other things
NO_WORDS = frozenset(no for no, _ in NO_AND_YES + INITIALS)
YES_WORDS = frozenset(yes for _, yes in NO_AND_YES + INITIALS)
