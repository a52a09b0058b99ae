"""A short name for each cluster, from what sets it apart or from the user."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.errors import InputError
from analytics.methods.clusters.profiles import MIN_CONTRAST, Profiles
from analytics.words import quoted

LONGEST_NAME = 60  # of those that users give
SHORT = 40  # a second trait is named only if both fit in this many letters
LONGEST_WORD = 28
NEARLY_ALL = 0.95


def read_names(given: Any) -> dict[str, str]:
    """Names by cluster number, from a mapping, a list in order, or lines such as "2, Families"."""
    if isinstance(given, str):
        lines = (line.replace("\t", ",", 1).partition(",") for line in given.splitlines())
        given = {number: _unquoted(name) for number, _, name in lines if (number + name).strip()}
    elif isinstance(given, list | tuple):
        given = dict(enumerate(given, 1))
    elif not isinstance(given, Mapping):
        raise InputError("give a list of names, or a name for each cluster's number")
    names: dict[str, str] = {}
    for key, text in given.items():
        number, name = str(key).strip(), " ".join(str(text or "").split())
        if not (number.isdecimal() and len(number) < 4 and int(number)):
            raise InputError(
                f"{quoted(number)} is not a cluster's number. Write lines such as “1, Families”"
            )
        if len(name) > LONGEST_NAME:
            raise InputError(f"a name may have at most {LONGEST_NAME} characters")
        if name in names.values():
            raise InputError(f"two clusters are called {quoted(name)}")
        if name:
            names[str(int(number))] = name
    return names


def _unquoted(text: str) -> str:
    """A form, or a spreadsheet, writes a name that holds quotation marks as CSV does."""
    found = re.fullmatch(r'\s*"((?:[^"]|"")*)"\s*', text)
    return found[1].replace('""', '"') if found else text


def numbered(clusters: int) -> list[str]:
    return [f"Cluster {number}" for number in range(1, clusters + 1)]


def automatic_names(profiles: Profiles) -> list[str]:
    """The one or two strongest traits. Clusters that share those give the figure that parts them."""
    phrases = [_phrases(profiles, cluster) for cluster in range(len(profiles.sizes))]
    namesakes = defaultdict(list)
    for cluster, own in enumerate(phrases):
        namesakes[frozenset(own.values())].append(cluster)
    for clusters in (clusters for clusters in namesakes.values() if len(clusters) > 1):
        at = int(np.ptp(profiles.contrasts[clusters], axis=0).round(9).argmax())
        trait = profiles.traits[at]
        field, about = trait.variable.name, "in" if trait.variable.is_category else "about"
        for cluster in clusters:
            if figure := trait.text(profiles.means[cluster, at]):
                kept = [pair for pair in phrases[cluster].items() if pair[0] != field][:1]
                phrases[cluster] = dict(kept) | {field: f"{_brief(trait.name)} {about} {figure}"}
    return list(map(_joined, phrases))


def with_given(names: Sequence[str], given: Mapping[str, str]) -> list[str]:
    """The user's names in place of others. Any other that is not unique gains its number."""
    chosen = [given.get(str(number), name) for number, name in enumerate(names, 1)]
    for cluster, name in enumerate(chosen):
        while str(cluster + 1) not in given and chosen.count(name) > 1:
            name = chosen[cluster] = f"{name} ({cluster + 1})"
    return chosen


def carried_over(
    given: Mapping[str, str], before: Floats, after: Ints, weights: Floats
) -> dict[str, str]:
    """Names for a second clustering of the same rows, whose numbers may have changed places.

    A name passes to the cluster that shares over half of the rows that are in either.
    """
    names = {}
    for number, name in given.items():
        old = before == int(number)
        shared = np.bincount(after, weights * old)
        either = np.bincount(after, weights * ~old) + weights @ old
        if shared[new := int(shared.argmax())] > either[new] / 2:
            names[str(new)] = name
    return names


def _phrases(profiles: Profiles, cluster: int) -> dict[str, str]:
    """A few words for each of the one or two fields that most set the cluster apart."""
    contrasts, phrases = profiles.contrasts[cluster], dict[str, str]()
    strong = [at for at in profiles.ranked(cluster) if abs(contrasts[at]) >= MIN_CONTRAST]
    for at in strong:
        trait, mean = profiles.traits[at], profiles.means[cluster, at]
        field, name = trait.variable.name, _brief(trait.name)
        if not trait.variable.is_category:
            phrases[field] = f"{trait.side(contrasts[at])} {name}"
        elif contrasts[at] > 0:
            often = "" if mean >= NEARLY_ALL else "mostly " if mean > 0.5 else "more "
            phrases.setdefault(field, often + name)
    if strong and not phrases:  # it only lacks a category
        trait = profiles.traits[strong[0]]
        return {trait.variable.name: f"less {_brief(trait.name)}"}
    two = list(phrases.items())[:2]
    return dict(two if sum(len(words) for _, words in two) <= SHORT else two[:1])


def _joined(phrases: Mapping[str, str]) -> str:
    if not phrases:
        return "Near the average"
    name, field = ", ".join(phrases.values()), next(iter(phrases))
    begins_with_field = name.startswith(field[: LONGEST_WORD // 2])  # which keeps its case
    return name if begins_with_field else name[0].upper() + name[1:]


def _brief(text: str) -> str:
    half = LONGEST_WORD // 2
    return text if len(text) <= LONGEST_WORD + 1 else f"{text[:half]}…{text[-half:]}"
