"""Which value of the event field says that the event happened. The others are censored."""

import re
from collections.abc import Iterable, Sequence

from analytics.base.variable import Variable
from analytics.dataset.fields import code_text
from analytics.dataset.yes_no import NO_WORDS, YES_WORDS
from analytics.errors import Ambiguous, Choice
from analytics.methods.survival.names import is_named
from analytics.words import listed, words_of

EVENT_WORD = re.compile(
    r"events?|dead|deaths?|died|deceased|fail(ed|ure)?|relapsed?|recurr(ed|ence)|progress(ed|ion)"
    r"|churn(ed)?|left|quit|attrit(ed|ion)|exited|terminated|resigned|cancell?ed|default(ed)?"
    r"|(re)?arrest(ed)?|uncensored|inactive"
)
CENSORED_WORD = re.compile(
    r"\w*censored|alive|living|surviv(ed|es|ors?)|active|stay(ed|s)|retained|current|existing|ongoing"
)
# Published data sets code a field of such a name both ways round.
AMBIGUOUS_NAME = re.compile(r"\b(cens|(?!un)\w*censor\w*|cnsr)\b|\bsurviv(al|e)$")
STATUS = re.compile(r"^(vital |os |survival )?(status|outcome)$|^(f?stat|delta|observed|e)$")
NEGATIONS = {"no", "not", "non", "never", "without", "free"}


def means_event(text: str) -> bool | None:
    """True for "Dead" or "not censored", False for "Alive" or "no event", and None if unclear."""
    words = words_of(text)
    meanings = {True for word in words if EVENT_WORD.fullmatch(word)}
    meanings |= {False for word in words if CENSORED_WORD.fullmatch(word)}
    return meanings.pop() == NEGATIONS.isdisjoint(words) if len(meanings) == 1 else None


def speaks_of_event(name: str, labels: Iterable[str]) -> bool:
    """Whether a field's name or values mark it as an event field."""
    by_name = is_named(STATUS, name) or is_named(AMBIGUOUS_NAME, name)
    return by_name or any(means_event(text) is not None for text in (name, *labels))


def event_index(target: Variable, chosen: str | None) -> int:
    """The event's index among the categories. How often each occurs says nothing about it."""
    if chosen is not None:
        return target.index_of(chosen)
    codes = [code_text(code) for code in target.categories]
    for index in (_by_words(target.labels), _by_convention(target, codes)):
        if index is not None:
            return index
    raise Ambiguous(
        f"Which value of {target.name} says that the event happened? The other rows count as "
        f"censored. Set “Event value” (positive) to {listed(target.labels, joiner='or')}.",
        [
            Choice(label=f"{label} is the event", options={"positive": code})
            for code, label in zip(codes, target.labels, strict=True)
        ],
    )


def _by_words(labels: Sequence[str]) -> int | None:
    """One value is left when the censored ones are set aside, or one of two names an event."""
    meanings = [means_event(label) for label in labels]
    uncensored = [index for index, meaning in enumerate(meanings) if meaning is not False]
    if len(uncensored) == 1:
        return uncensored[0]
    return meanings.index(True) if len(labels) == 2 and meanings.count(True) == 1 else None


def _by_convention(target: Variable, codes: list[str]) -> int | None:
    """Yes or 1 answers the field's name, as in "died" or "alive". Of 1 and 2, R takes 2."""
    if len(codes) != 2:
        return None
    negated = means_event(target.name) is False
    ambiguous = is_named(AMBIGUOUS_NAME, target.name)
    for names in (target.labels, codes):
        answers = [name.strip().lower() for name in names]
        for yes in (0, 1):
            if answers[yes] in YES_WORDS and answers[1 - yes] in NO_WORDS:
                return 1 - yes if negated else None if ambiguous else yes
    if ambiguous:
        return None
    if set(codes) == {"0", "1"}:
        return codes.index("0" if negated else "1")
    unlabelled = list(target.labels) == codes
    return codes.index("2") if set(codes) == {"1", "2"} and unlabelled and not negated else None
