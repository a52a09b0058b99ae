"""What the name of a field suggests about its part in survival data."""

import re

from analytics.words import words_of

# These match a name's words, joined by spaces.
START = re.compile(
    r"\b(t?start\w*|entry\w*|enter(ed)?|begin\w*|enroll?(ed|ment)|hired?|join(ed)?|sign ?up"
    r"|opened|admi(tted|ssion)|eintritt\w*)\b|^(from|t 0|time [01])$"
)
END = re.compile(
    r"\b(t?stop(time)?|end(e|ed|date|time)?|exit\w*|left|terminat\w+|cancel\w*|churn\w*|closed"
    r"|discharged?|austritt\w*)\b|^(to|t 1|time 2)$"
)
LENGTH = re.compile(r"time|dur|tenure|surv|follow|life|length|^t$|\b(hour|day|week|month|year)s?\b")
PLAIN_TIME = re.compile(r"^((survival|surv|follow ?up|fu) ?)?time$|^(duration|tenure)$")
SUBJECT = re.compile(r"^((subject|patient|person|customer|employee) ?)?id$|^(subject|patient)$")


def is_named(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.search(" ".join(words_of(name, digits=True))))
